package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.tally.Tally;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a shard whose size is an estimate. They wait to be counted until the shard's sum can be held against its own
 * memory figures, where a giant element that a sample missed, or scaled up, shows as a remainder.
 */
final class Estimates {
    private static final int MOST_KEYS = 2000;
    private static final long MOST_NAME_BYTES = Units.MIB / 4;
    /** MEMORY USAGE counts a key's table entry, which the dataset leaves out: about so much, give or take as much again. */
    private static final int KEY_ENTRY_BYTES = 20;
    /** Some versions count an element's table entry without the allocator's rounding. */
    private static final int ELEMENT_SLACK_BYTES = 10;

    private static final long LEAST_DISAGREEMENT = 2 * Units.MIB;
    private static final double LEAST_SHARE = 0.03;
    private static final long MOST_NANOS = 10_000_000_000L;

    /** A key that waits, and its database. */
    private record Held(int db, Measurement key) {}

    private final List<Held> held = new ArrayList<>();
    private long nameBytes;
    private long unexplained;
    private @Nullable Long deadline;
    private boolean outOfTime;

    /** Returns false if there is no room, and the key is to be counted now. */
    boolean hold(int db, Measurement key) {
        if (held.size() >= MOST_KEYS || nameBytes + key.name.length() > MOST_NAME_BYTES) {
            return false;
        }
        nameBytes += key.name.length();
        return held.add(new Held(db, key));
    }

    /** Looks closer at them if the shard's sum disagrees with the node's own figure. */
    void check(ScannedNode node, KeyMeasurer measurer, Tally counted, ScanSettings settings) {
        // The keys that a narrowed scan leaves out would all be a remainder.
        if (held.isEmpty() || !settings.scope().equals(Scope.ALL)) {
            return;
        }
        ServerInfo memory = ServerInfo.read(node.connection, "memory");
        // Half of what --max-duration leaves is for the scan to end in.
        deadline = requireNonNullElse(deadline, System.nanoTime() + Math.min(MOST_NANOS, node.pacer.nanosLeft() / 2));
        // Under --exact they have had it already.
        if (!settings.exact() && remainder(memory, counted, LEAST_SHARE) != 0) {
            lookCloser(node, measurer, () -> remainder(memory, counted, 0) != 0);
        }
        unexplained =
                held.stream().anyMatch(one -> one.key().isEstimate()) ? remainder(memory, counted, LEAST_SHARE) : 0;
    }

    private void lookCloser(ScannedNode node, KeyMeasurer measurer, BooleanSupplier bytesAreMissing) {
        // Largest first, since a giant in the sample makes a key look far larger than it is.
        held.sort(Comparator.comparingLong(one -> -one.key().size.weight()));
        Deque<Map.Entry<Held, LargeFields>> hashes = new ArrayDeque<>();
        for (int i = 0; i < held.size() && hasTime(); i++) {
            Measurement key = held.get(i).key();
            node.select(held.get(i).db());
            measurer.lookCloser(key);
            if (key.isEstimate() && KeyType.HASH.equals(key.size.type()) && key.size.elements() != null) {
                hashes.add(Map.entry(held.get(i), new LargeFields(key, node)));
            }
        }
        // They take turns, since any of them may have the giant.
        while (!hashes.isEmpty() && hasTime()) {
            Map.Entry<Held, LargeFields> hash = hashes.remove();
            LargeFields fields = hash.getValue();
            node.select(hash.getKey().db());
            if ((!fields.draws || bytesAreMissing.getAsBoolean())
                    && measurer.touch(hash.getKey().key(), fields::next)) {
                hashes.add(hash);
            }
        }
    }

    private boolean hasTime() {
        outOfTime = System.nanoTime() - requireNonNull(deadline) > 0;
        return !outOfTime;
    }

    /** Hands over each key with its database. */
    void release(ObjIntConsumer<Measurement> count) {
        held.forEach(one -> count.accept(one.key(), one.db()));
        held.clear();
    }

    /** What the report has to say if the sum still disagreed, or null. */
    @Nullable
    String note(String shard) {
        return unexplained == 0
                ? null
                : "The keys of " + shard + " add up to " + Units.bytes(Math.abs(unexplained))
                        + (unexplained > 0 ? " less" : " more")
                        + " than it reports for its data, so the sizes marked ~ may be off by as much."
                        + (outOfTime ? " A closer look ran out of time." : "") + " A dump (--rdb) shows every element.";
    }

    /** By how much the node's dataset exceeds these keys and the counted ones; 0 where they agree, or it is unknown. */
    private long remainder(ServerInfo info, Tally counted, double share) {
        Double dataset = info.number("used_memory_dataset");
        if (dataset == null) {
            return 0;
        }
        double remainder =
                dataset - requireNonNullElse(counted.bytes(), 0L) + (double) KEY_ENTRY_BYTES * counted.keys();
        double slack = LEAST_DISAGREEMENT + share * dataset + (double) KEY_ENTRY_BYTES * counted.keys();
        for (Held one : held) {
            remainder -= (double) one.key().size.weight();
            slack += (double) ELEMENT_SLACK_BYTES
                    * requireNonNullElse(one.key().size.elements(), 0L);
        }
        return Math.abs(remainder) > slack ? Math.round(remainder) : 0;
    }
}
