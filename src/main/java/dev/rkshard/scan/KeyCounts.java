package dev.rkshard.scan;

import dev.rkshard.base.Units;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.memory.Miscount;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.streams.StreamProbe;
import dev.rkshard.tally.Tally;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the measured keys of one pass, and what stays unknown of them. */
final class KeyCounts {
    /** Bounds the extra commands for patterns that the sample would miss. */
    private static final int EXTRA_DETAILS = 3000;

    /** Counted keys whose type and TTL are to be read with the next page. */
    final List<Measurement> wantDetail = new ArrayList<>();

    final Estimates estimates = new Estimates();
    final BitSet movedSlots = new BitSet();
    final Miscount miscount;
    long unmeasuredKeys;
    long uncheckedLengths;
    long estimatedBytes;

    private final Tally tally;
    private final KeyListener listener;
    private int extraDetails;
    private long sparedKeys;
    private long unaskedStreams;
    private long refusedKeys;
    private @Nullable String refusal;
    private @Nullable String withoutBytes;

    KeyCounts(Tally tally, KeyListener listener, ServerInfo info) {
        this.miscount = new Miscount(
                MemoryModel.of(info.build(), info.text("cluster_enabled").equals("1")));
        this.tally = tally;
        this.listener = listener;
    }

    void add(List<Measurement> keys, int db) {
        for (Measurement key : keys) {
            if (key.fate == Measurement.Fate.MOVED) {
                movedSlots.set(key.slot);
            } else if (key.fate == Measurement.Fate.PRESENT) {
                if (key.resampled && key.isEstimate() && estimates.hold(db, key)) {
                    listener.sighted(tally.shard(), key.sample(db));
                } else {
                    count(key, db);
                }
            }
        }
    }

    /** Counts the keys that were waiting, also when the pass cannot be finished. */
    void addEstimates() {
        estimates.release(this::count);
    }

    /** Takes in what was read for {@link #wantDetail}. */
    void addDetails() {
        wantDetail.stream().filter(key -> key.size.type() != null).forEach(key -> tally.addDetail(key.name, key.size));
        wantDetail.clear();
    }

    private void count(Measurement key, int db) {
        KeySample sample = key.sample(db);
        if (tally.add(sample, key.detailWeight) && key.refusal == null && extraDetails++ < EXTRA_DETAILS) {
            wantDetail.add(key);
        }
        listener.key(tally.shard(), sample);
        if (key.detailWeight > 0) {
            miscount.add(key.name.length(), key.size, key.encoding, key.detailWeight);
        }
        unmeasuredKeys += key.size.bytes() == null || key.refusal != null ? 1 : 0;
        estimatedBytes += sample.size().exact() ? 0 : sample.size().weight();
        unaskedStreams += key.groupsUnasked ? 1 : 0;
        if (key.isSpared() && key.size.elements() == null) {
            boolean string = KeyType.STRING.equals(key.size.type());
            if (!string) {
                tally.addUnknownLength(key.name);
            }
            // A string's bytes mostly tell enough.
            sparedKeys += string && key.size.bytes() != null ? 0 : 1;
            uncheckedLengths += key.lengthDecides ? 1 : 0;
        }
        if (key.refusal != null) {
            refusedKeys++;
            refusal = reason(key.refusal);
        }
    }

    static @Nullable String reason(Reply refusal) {
        return refusal.isKeyDenied() ? "this user's ACL hides them; allow it ~* or %R~*" : refusal.error();
    }

    void noteLimitsOf(ScannedNode node) {
        withoutBytes = node.memoryUsage
                ? null
                : "MEMORY USAGE is not available, so bytes are unknown and keys are judged by their length alone."
                        + (node.noTouch ? "" : " Reading a length refreshes the key's LRU and LFU clock.");
    }

    /** What the report has to say of how the sizes were come by. */
    List<String> notes() {
        String spared = sparedKeys == 0
                ? null
                : tally.shard() + " evicts by use, and asking for a length counts as one, so "
                        + Units.count(sparedKeys, "cold key") + " there " + (sparedKeys == 1 ? "was" : "were")
                        + " judged by bytes alone: no replica in step could be asked. rkshard inspect gives the length of one key, and a dump (--rdb) every length.";
        String streams = unaskedStreams == 0
                ? null
                : "The groups of " + Units.count(unaskedStreams, "stream") + " on " + tally.shard()
                        + " were not checked, so pending entries may be missed and sizes too high. "
                        + StreamProbe.REMEDY
                        + " A cold stream is asked only on a replica. A dump (--rdb) shows every group.";
        return Stream.of(withoutBytes, spared, streams, estimates.note(tally.shard()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Why some keys could not be measured, or null. */
    @Nullable
    String refusals() {
        return refusal == null ? null : Units.count(refusedKeys, "key") + " could not be measured: " + refusal;
    }
}
