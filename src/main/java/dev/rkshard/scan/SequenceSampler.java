package dev.rkshard.scan;

import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeySize;
import dev.rkshard.model.KeyType;
import dev.rkshard.redis.ElementPager;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Sizes a long list or stream. The server multiplies the mean of its first nodes by their number, which is right unless
 * later nodes are of another size, so this finds out whether they are.
 */
final class SequenceSampler {
    private static final int FEWER_SAMPLES = 4000;
    private static final int ELEMENT_OVERHEAD = 4;
    private static final int STREAM_ENTRY_OVERHEAD = 8;
    /** Read as pages of 1, 2, 4 and 8, since huge items may begin anywhere. */
    private static final int LIST_WINDOW = 15;

    private static final int LEAST_LIST_SAMPLE = 8000;
    private static final int STREAM_PROBES = 128;
    private static final int PROBE_ENTRIES = 4;
    private static final int PAGE_BYTES = 128 * 1024;
    private static final int LARGEST_PAGE = 64;
    /** Nodes that differ by less than this are as good as even. */
    private static final double UNEVEN = 1.5;

    private record Entry(String id, long bytes) {}

    private final Pacer pacer;
    private final KeyName key;
    private final KeySize estimate;
    private final boolean inFull;

    SequenceSampler(Pacer pacer, KeyName key, KeySize estimate, boolean inFull) {
        this.pacer = pacer;
        this.key = key;
        this.estimate = estimate;
        this.inFull = inFull;
    }

    KeySize measure(KeyType type, long length) {
        if (serverSawEveryNode()) {
            return estimate.withBytes(estimate.weight(), true);
        }
        NodeProfile profile = new NodeProfile(type, length);
        boolean whole;
        if (type.equals(KeyType.LIST)) {
            whole = sampleList(profile, length);
        } else {
            whole = inFull || isUneven(profile);
            if (whole) {
                walkStream(profile, length);
            }
        }
        return estimate.withBytes(
                Math.round(estimate.weight() * profile.wholeOverFirst(KeyMeasurer.SECOND_SAMPLES)), whole);
    }

    /** Then fewer samples give the same figure. So do nodes that are all alike, but then a single sample does too. */
    private boolean serverSawEveryNode() {
        pacer.connection().send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", FEWER_SAMPLES);
        pacer.connection().send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", 1);
        List<Reply> sizes = pacer.exchange(2);
        return Objects.equals(sizes.get(0).longOrNull(), estimate.bytes())
                && !Objects.equals(sizes.get(1).longOrNull(), estimate.bytes());
    }

    /** Visits windows in bit-reversed order, which covers the list evenly wherever it stops. Returns true if it saw all. */
    private boolean sampleList(NodeProfile profile, long length) {
        ElementPager pager = new ElementPager(pacer, key, KeyType.LIST, ElementPager.Detail.LENGTHS);
        Moments sizes = new Moments();
        int window = inFull ? 2 * LARGEST_PAGE - 1 : LIST_WINDOW;
        int bits = Long.SIZE - Long.numberOfLeadingZeros(length / window + 1);
        for (long turn = 0; turn < 1L << bits; turn++) {
            if (!inFull && sizes.count >= LEAST_LIST_SAMPLE && sizes.isPrecise(length)) {
                return false;
            }
            long next = (Long.reverse(turn) >>> (Long.SIZE - bits)) * window;
            long end = Math.min(length, next + window);
            pager.forgetSizes();
            while (next < end) {
                List<ElementPager.Element> page = pager.range(next, (int) (end - next));
                for (ElementPager.Element item : page) {
                    sizes.add((double) (item.memberLength() + ELEMENT_OVERHEAD));
                    profile.add(next++, item.memberLength() + ELEMENT_OVERHEAD);
                }
                next = page.isEmpty() ? end : next;
            }
        }
        return true;
    }

    /** A stream has no ranks to sample by, but its ids are times, so probes can be spread over those. */
    private boolean isUneven(NodeProfile profile) {
        List<Entry> first = entries(ReadCommand.XRANGE, "-", "+", PROBE_ENTRIES);
        List<Entry> last = entries(ReadCommand.XREVRANGE, "+", "-", PROBE_ENTRIES);
        if (first.isEmpty() || last.isEmpty()) {
            return false;
        }
        long from = millis(first.get(0));
        double span = (double) (millis(last.get(0)) - from);
        List<Double> nodes = new ArrayList<>();
        for (int probe = 0; probe < STREAM_PROBES; probe++) {
            nodes.add(meanNode(
                    profile,
                    entries(
                            ReadCommand.XRANGE,
                            Long.toUnsignedString(from + (long) (span * probe / STREAM_PROBES)),
                            "+",
                            PROBE_ENTRIES)));
        }
        nodes.add(meanNode(profile, last));
        return Collections.max(nodes) > UNEVEN * Collections.min(nodes);
    }

    private static double meanNode(NodeProfile profile, List<Entry> entries) {
        return entries.stream()
                .mapToDouble(entry -> profile.nodeOf(entry.bytes()))
                .average()
                .orElse(0);
    }

    private void walkStream(NodeProfile profile, long length) {
        String start = "-";
        long pageSize = 1;
        for (long position = 0; position < length; ) {
            List<Entry> page = entries(ReadCommand.XRANGE, start, "+", pageSize);
            if (page.isEmpty()) {
                return;
            }
            for (Entry entry : page) {
                profile.add(position++, entry.bytes());
            }
            start = "(" + page.get(page.size() - 1).id();
            pageSize = Math.max(
                    1,
                    Math.min(
                            Math.min(LARGEST_PAGE, 2 * pageSize),
                            PAGE_BYTES
                                    / page.stream()
                                            .mapToLong(Entry::bytes)
                                            .max()
                                            .orElseThrow()));
        }
    }

    private static long millis(Entry entry) {
        return Long.parseUnsignedLong(entry.id().substring(0, entry.id().indexOf('-')));
    }

    /** Field names are left out, since a node stores them once. */
    private List<Entry> entries(ReadCommand range, String start, String end, long count) {
        NodeConnection connection = pacer.connection();
        connection.send(range, key, start, end, "COUNT", count);
        return pacer.exchange(() -> connection.read(index -> false)).asList().stream()
                .map(Reply::asList)
                .map(entry -> {
                    List<Reply> lengths = entry.get(1).asList();
                    return new Entry(
                            entry.get(0).asText(),
                            STREAM_ENTRY_OVERHEAD
                                    + IntStream.range(0, lengths.size() / 2)
                                            .mapToLong(field ->
                                                    lengths.get(2 * field + 1).asLong() + ELEMENT_OVERHEAD)
                                            .sum());
                })
                .toList();
    }
}
