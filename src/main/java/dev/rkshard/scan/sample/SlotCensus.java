package dev.rkshard.scan.sample;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.KeyPages;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Each slot's keys as the server counts them, and its memory where it keeps that too. */
final class SlotCensus {
    static final long UNKNOWN = KeyTable.UNKNOWN;

    /** Slots for one SLOT-STATS, and for a round trip of COUNTKEYSINSLOT: about half a millisecond and two. */
    private static final int STATS_PAGE = 512;

    private static final int COUNT_PAGE = 2048;
    private static final int STATS_SLOT_BYTES = 128;
    private static final long SLOT_NANOS = 1500;

    /** A busy node reads 16 KiB of a batch at a turn, so a command for each slot would take it fifteen turns or more. */
    private static final String COUNT_RANGE =
            "local n = {} for s = ARGV[1], ARGV[2] do n[#n + 1] = redis.call('CLUSTER', 'COUNTKEYSINSLOT', s) end return n";

    private final int[] slots;
    private final long[] keys;
    private final long[] bytes;

    SlotCensus(SlotSet owned) {
        slots = owned.stream().toArray();
        keys = new long[slots.length];
        bytes = new long[slots.length];
        Arrays.fill(keys, UNKNOWN);
        Arrays.fill(bytes, UNKNOWN);
    }

    /** Counts every slot of the selected database, unless that is denied or would not end before the deadline. */
    void count(Pacer pacer, ServerInfo info, boolean quick, boolean onlyDatabase, long deadline) {
        int pageBytes = KeyPages.pageBytes(info);
        if (!quick) {
            countByScript(pacer, info, pageBytes);
        }
        if (onlyDatabase && info.has(ServerFacts.SLOT_STATS) && !isComplete()) {
            readStats(pacer, pageBytes, deadline);
        }
        int[] open = Arrays.stream(slots).filter(slot -> keys(slot) == UNKNOWN).toArray();
        int page = Math.min(COUNT_PAGE, pageBytes / Long.BYTES);
        long start = System.nanoTime();
        for (int from = 0, size = page / 4; from < open.length; from += size, size = page) {
            long now = System.nanoTime();
            // The first round trip is short, so half of its time is taken to be the way there and back.
            long needed = from == 0 ? 0 : (now - start) * (open.length - from) / from / (from < page ? 2 : 1);
            if (now + needed - deadline > 0
                    || !count(pacer, Arrays.copyOfRange(open, from, Math.min(open.length, from + size)))) {
                break;
            }
        }
        if (quick && !isComplete()) {
            countByScript(pacer, info, pageBytes);
        }
    }

    /** In one round trip. False if it is denied. */
    boolean count(Pacer pacer, int[] some) {
        Arrays.stream(some).forEach(slot -> pacer.connection().send(ReadCommand.CLUSTER_COUNTKEYSINSLOT, slot));
        pacer.expect(some.length * SLOT_NANOS);
        List<Reply> replies = pacer.exchange(some.length);
        for (int i = 0; i < some.length; i++) {
            keys[Arrays.binarySearch(slots, some[i])] =
                    requireNonNullElse(replies.get(i).longOrNull(), UNKNOWN);
        }
        return replies.stream().noneMatch(Reply::isError);
    }

    /** In one round trip, or in as many as a full node has room for. */
    private void countByScript(Pacer pacer, ServerInfo info, int pageBytes) {
        int[] firsts = slots().map(slot -> slot - slot % STATS_PAGE).distinct().toArray();
        int perTrip = pageBytes / Long.BYTES / STATS_PAGE;
        for (int from = 0; from < firsts.length; from += perTrip) {
            int[] some = Arrays.copyOfRange(firsts, from, Math.min(firsts.length, from + perTrip));
            Arrays.stream(some).forEach(first -> pacer.connection()
                    .send(PageScript.evalOf(info), COUNT_RANGE, 0, first, first + STATS_PAGE - 1));
            pacer.expect(SLOT_NANOS * STATS_PAGE * some.length);
            List<Reply> replies = pacer.exchange(some.length);
            if (replies.stream().anyMatch(Reply::isError)) {
                return;
            }
            for (int i = 0; i < some.length; i++) {
                int slot = some[i];
                for (Reply count : replies.get(i).asList()) {
                    int index = Arrays.binarySearch(slots, slot++);
                    if (index >= 0) {
                        keys[index] = count.asLong();
                    }
                }
            }
        }
    }

    private void readStats(Pacer pacer, int pageBytes, long deadline) {
        int page = Math.min(STATS_PAGE, pageBytes / STATS_SLOT_BYTES);
        int perTrip = pageBytes / STATS_SLOT_BYTES / page;
        for (int from = 0; from < slots.length && System.nanoTime() - deadline < 0; ) {
            int sent = 0;
            for (; sent < perTrip && from < slots.length; sent++, from += page) {
                int last = slots[Math.min(slots.length, from + page) - 1];
                pacer.connection().send(ReadCommand.CLUSTER_SLOT_STATS, "SLOTSRANGE", slots[from], last);
            }
            pacer.expect(sent * SLOT_NANOS * page);
            for (Reply reply : pacer.exchange(sent)) {
                if (reply.isError()) {
                    return;
                }
                reply.asList().forEach(row -> take(row.asList()));
            }
        }
    }

    private void take(List<Reply> row) {
        int index = Arrays.binarySearch(slots, (int) row.get(0).asLong());
        Map<String, Reply> figures = row.get(1).asMap();
        if (index >= 0) {
            keys[index] = figure(figures.get("key-count"));
            bytes[index] = figure(figures.get("memory-bytes"));
        }
    }

    private static long figure(@Nullable Reply reply) {
        return reply == null ? UNKNOWN : reply.asLong();
    }

    IntStream slots() {
        return Arrays.stream(slots);
    }

    int slotCount() {
        return slots.length;
    }

    boolean isComplete() {
        return Arrays.stream(keys).noneMatch(count -> count == UNKNOWN);
    }

    long allKeys() {
        return Arrays.stream(keys).sum();
    }

    private boolean hasBytes() {
        return slots.length > 0 && Arrays.stream(bytes).noneMatch(count -> count == UNKNOWN);
    }

    /** Of any slot; infinite if unknown. */
    double mostBytes() {
        return hasBytes() ? (double) Arrays.stream(bytes).max().orElseThrow() : Double.POSITIVE_INFINITY;
    }

    long keys(int slot) {
        int index = Arrays.binarySearch(slots, slot);
        return index < 0 ? UNKNOWN : keys[index];
    }

    long bytes(int slot) {
        return bytes[Arrays.binarySearch(slots, slot)];
    }

    /** The slots whose memory is so much more than the usual key explains, the most first. */
    List<Integer> heavierThanTheirKeys(long leastExcess) {
        double[] perKey = slots().filter(slot -> keys(slot) > 0)
                .mapToDouble(slot -> (double) bytes(slot) / keys(slot))
                .sorted()
                .toArray();
        if (!hasBytes() || perKey.length == 0) {
            return List.of();
        }
        ToDoubleFunction<Integer> excess = slot -> bytes(slot) - perKey[perKey.length / 2] * keys(slot);
        return slots().boxed()
                .filter(slot -> excess.applyAsDouble(slot) >= leastExcess)
                .sorted(Comparator.comparingDouble(excess).reversed())
                .toList();
    }
}
