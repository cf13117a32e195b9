package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Measures chosen keys as a walk does, for a sample. It asks for a length only where that changes no eviction, or where
 * the application uses the key all the time.
 */
public final class KeyProbe {
    private final ScannedNode node;
    private final KeyLengths lengths;
    private final KeyMeasurer measurer;
    private final boolean touchesFreely;
    private @Nullable String refusal;

    /** Keys of one database, and what has become known of them so far. */
    public static final class Batch {
        private final int db;
        private final List<Measurement> keys = new ArrayList<>();

        public Batch(int db) {
            this.db = db;
        }

        /** Its type and TTL are asked for only {@code inDetail}. */
        public void add(KeyName name, int slot, boolean inDetail) {
            keys.add(new Measurement(name, slot, inDetail ? 1 : 0));
        }

        /** For a key that has had its first look. */
        public void add(KeySample seen) {
            Measurement key = new Measurement(seen.key(), seen.slot(), 0);
            key.size = seen.size();
            key.sampledBytes = seen.sampledBytes();
            keys.add(key);
        }

        public int size() {
            return keys.size();
        }

        /** Null if the key is gone, elsewhere or hidden. */
        public @Nullable KeySample found(int index) {
            Measurement key = keys.get(index);
            return key.isMeasurable() ? key.sample(db) : null;
        }

        public boolean isGone(int index) {
            return keys.get(index).fate == Measurement.Fate.GONE;
        }

        /** How many may be over a limit that they are not known to be over. */
        public long undecided() {
            return keys.stream()
                    .filter(key -> key.isMeasurable() && key.lengthDecides && key.size.elements() == null)
                    .count();
        }
    }

    /** Takes a connection that has database 0 selected. */
    public KeyProbe(Pacer pacer, ServerInfo info, Limits limits) {
        node = new ScannedNode(pacer, info, error -> error.isUnavailable() && !error.isError("CLUSTERDOWN"));
        lengths = new KeyLengths(node, limits, key -> List.of(), TouchBudget.none(info), null);
        measurer = new KeyMeasurer(node, lengths, false);
        touchesFreely = node.noTouch || TouchBudget.isNeedless(info);
    }

    public void select(int db) {
        node.select(db);
    }

    /** Queues a first look at keys of the selected database, and returns how many replies it will bring. */
    public int queue(Batch batch) {
        if (!node.memoryUsage) {
            batch.keys.forEach(key -> key.detailWeight = 1);
        }
        return measurer.queueFirstLook(batch.keys, false);
    }

    public void read(Batch batch, Iterator<Reply> replies) {
        measurer.readFirstLook(batch.keys, false, replies);
        for (Measurement key : batch.keys) {
            refusal = key.refusal == null ? refusal : KeyCounts.reason(key.refusal);
        }
    }

    /** A first look in a round trip of its own, and the lengths of the keys that may be big. */
    public void measure(Batch batch, Predicate<KeyName> inUse) {
        select(batch.db);
        read(batch, node.pacer.exchange(queue(batch)).iterator());
        batch.keys.forEach(
                key -> key.mayTouch = (inUse.test(key.name) && !touchesFreely) ? null : Boolean.valueOf(touchesFreely));
        lengths.addNeeded(batch.keys.stream().filter(Measurement::isMeasurable).toList());
    }

    /** Settles the size of keys that have had a first look. If it is cut short, the batch has what was learned. */
    public void lookCloser(Batch batch) {
        select(batch.db);
        batch.keys.forEach(key -> key.mayTouch = requireNonNullElse(key.mayTouch, touchesFreely));
        measurer.describe(batch.keys.stream().filter(Measurement::isMeasurable).toList());
        measurer.finish(batch.keys);
    }

    /** Whether the server gives bytes. */
    public boolean sizesKeys() {
        return node.memoryUsage;
    }

    /** Why some key could not be measured, or null. */
    public @Nullable String refusal() {
        return refusal;
    }
}
