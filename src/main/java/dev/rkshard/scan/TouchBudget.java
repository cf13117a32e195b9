package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.Iterator;
import java.util.List;

/**
 * Keeps a scan from changing what a node evicts next. Without NO-TOUCH, asking for a key's length makes it look new, so
 * that warm keys would go in place of cold ones.
 */
final class TouchBudget {
    private static final double SHARE_OF_MAXMEMORY = 0.01;
    private static final double STRING_SHARE = 0.1;
    private static final int WARM_IDLE_SECONDS = 1;
    /** From here on, one more use seldom raises the counter. */
    private static final int WARM_LFU_COUNTER = 10;

    private final boolean evictsByUse;
    private final boolean lfu;
    private final boolean onlyWithTtl;
    private final double meanKeyBytes;
    /** For keys whose length decides whether they are big. */
    private final double reserved;

    private double bytesLeft;

    TouchBudget(ServerInfo info, long keys) {
        String policy = info.text("maxmemory_policy");
        double maxMemory = requireNonNullElse(info.number("maxmemory"), 0.0);
        lfu = info.hasLfuPolicy();
        // A replica's clocks are its own, and it evicts only what its master does.
        evictsByUse = maxMemory > 0 && (lfu || policy.endsWith("-lru")) && !info.isReplica();
        onlyWithTtl = policy.startsWith("volatile");
        meanKeyBytes = requireNonNullElse(info.number("used_memory"), 0.0) / Math.max(1, keys);
        bytesLeft = SHARE_OF_MAXMEMORY * maxMemory;
        reserved = bytesLeft / 2;
    }

    private TouchBudget(boolean lfu) {
        this.lfu = lfu;
        evictsByUse = true;
        onlyWithTtl = false;
        meanKeyBytes = 1;
        reserved = 0;
    }

    /** Whether the node is known to neither evict by use nor count uses. */
    static boolean isNeedless(ServerInfo info) {
        return !info.fields().isEmpty() && !info.hasLfuPolicy() && !new TouchBudget(info, 1).evictsByUse;
    }

    /** Spares every key that is not warm, whatever the node's policy. */
    static TouchBudget none(ServerInfo info) {
        return new TouchBudget(info.hasLfuPolicy());
    }

    /** Decides for each key whether it may be touched. */
    void decide(List<Measurement> keys, ScannedNode node) {
        List<Measurement> open =
                keys.stream().filter(key -> key.mayTouch == null).toList();
        if (!evictsByUse || node.noTouch) {
            open.forEach(key -> key.mayTouch = true);
            return;
        }
        open.forEach(
                key -> node.connection.send(lfu ? ReadCommand.OBJECT_FREQ : ReadCommand.OBJECT_IDLETIME, key.name));
        Iterator<Reply> clocks = node.pacer.exchange(open.size()).iterator();
        for (Measurement key : open) {
            Long clock = clocks.next().longOrNull();
            boolean warm = clock != null && (lfu ? clock >= WARM_LFU_COUNTER : clock <= WARM_IDLE_SECONDS);
            boolean neverEvicted = onlyWithTtl && Long.valueOf(KeySize.NO_TTL).equals(key.size.ttlMillis());
            key.mayTouch = warm || neverEvicted || spend(key);
        }
    }

    private boolean spend(Measurement key) {
        KeySize size = key.size;
        boolean string = KeyType.STRING.equals(size.type()) && size.bytes() != null;
        // A string's bytes mostly tell enough, so it must not use up what collections need.
        if (string && (!key.lengthDecides || size.weight() > STRING_SHARE * bytesLeft)) {
            return false;
        }
        double bytes = size.bytes() == null ? meanKeyBytes : (double) size.weight();
        if (bytes > bytesLeft - (key.lengthDecides || size.bytes() == null ? 0 : reserved)) {
            return false;
        }
        bytesLeft -= bytes;
        return true;
    }
}
