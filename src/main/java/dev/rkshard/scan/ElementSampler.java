package dev.rkshard.scan;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeySize;
import dev.rkshard.model.KeyType;
import dev.rkshard.model.Units;
import dev.rkshard.redis.ElementPager;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import java.util.List;

/**
 * Sizes a collection that is too long for one bounded MEMORY USAGE, by reading the lengths of its elements in pages until
 * their mean is known well enough.
 */
final class ElementSampler {
    private static final int LEAST_SAMPLE = 10_000;
    private static final double WANTED_ERROR = 0.015;
    private static final int LOWEST_RANKS = 1000;
    private static final int LIST_WINDOW = 32;
    /** Smaller items pack into list nodes of one size, which the server's own sample gets right. */
    private static final int NODE_SPLITTING_BYTES = 2048;

    private static final long FEW_NODES_BYTES = 4 * Units.MIB;

    /** Running mean and spread. */
    private static final class Moments {
        long count;
        double sum;
        double squares;
        double largest;

        void add(double value) {
            count++;
            sum += value;
            squares += value * value;
            largest = Math.max(largest, value);
        }

        double mean() {
            return sum / Math.max(1, count);
        }

        double deviation() {
            return Math.sqrt(Math.max(0, squares / Math.max(1, count) - mean() * mean()));
        }

        boolean isPrecise(long population) {
            return deviation() * Math.sqrt(Math.max(0, 1.0 / count - 1.0 / population)) <= WANTED_ERROR * mean();
        }
    }

    private final Pacer pacer;
    private final MemoryModel model;
    private final KeyName key;
    private final KeySize estimate;
    private final boolean inFull;

    ElementSampler(Pacer pacer, MemoryModel model, KeyName key, KeySize estimate, boolean inFull) {
        this.pacer = pacer;
        this.model = model;
        this.key = key;
        this.estimate = estimate;
        this.inFull = inFull;
    }

    /** A better size, or the server's estimate where none can be had. */
    KeySize measure() {
        KeyType type = estimate.type();
        Long length = estimate.elements();
        if (type == null
                || length == null
                || estimate.bytes() == null
                || !(type.isSplittable() || type.equals(KeyType.LIST))) {
            return estimate;
        }
        try {
            return type.equals(KeyType.LIST) ? measureList(length) : measureTable(type, length);
        } catch (NodeFailure e) {
            if (e.mayPass()) {
                throw e;
            }
            // The walk is denied, or the key changed its type under it.
            return estimate;
        }
    }

    private KeySize measureTable(KeyType type, long length) {
        ElementPager pager = pager(type);
        Moments costs = new Moments();
        // The SCAN commands go by hash, so any first part of a walk is a random sample. The count ends a growing key's
        // walk.
        while (pager.hasNext()
                && costs.count < 2 * length
                && (inFull || costs.count < LEAST_SAMPLE || !costs.isPrecise(length))) {
            pager.next().forEach(element -> costs.add(cost(type, element)));
        }
        if (costs.count < Math.min(length, LEAST_SAMPLE) / 2) {
            return estimate;
        }
        double bytes = type.equals(KeyType.ZSET)
                ? correctedFromLowestRanks(costs, length)
                : checkedAgainstServer(type, costs, length);
        return estimate.withBytes(Math.round(bytes), !pager.hasNext());
    }

    /** The server samples a sorted set's lowest ranks. Reading the same ones shows how they differ from the rest. */
    private double correctedFromLowestRanks(Moments all, long length) {
        ElementPager pager = pager(KeyType.ZSET);
        Moments lowest = new Moments();
        while (lowest.count < LOWEST_RANKS) {
            List<ElementPager.Element> page = pager.range(lowest.count, (int) (LOWEST_RANKS - lowest.count));
            if (page.isEmpty()) {
                return (double) estimate.weight();
            }
            page.forEach(element -> lowest.add(cost(KeyType.ZSET, element)));
        }
        pacer.connection().send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", LOWEST_RANKS);
        Long fromLowest = pacer.exchange(1).get(0).longOrNull();
        return fromLowest == null ? (double) estimate.weight() : fromLowest + length * (all.mean() - lowest.mean());
    }

    /** Our figure, unless it differs from the server's by more than sampling explains: then the model does not fit. */
    private double checkedAgainstServer(KeyType type, Moments costs, long length) {
        double ours = length * costs.mean() + model.tableBytes(type, length);
        double serverError = length * costs.deviation() / Math.sqrt(KeyMeasurer.SECOND_SAMPLES);
        return Math.abs(ours - estimate.weight()) <= 4 * serverError ? ours : (double) estimate.weight();
    }

    private KeySize measureList(long length) {
        if (!inFull && estimate.weight() < FEW_NODES_BYTES) {
            return estimate;
        }
        ElementPager pager = pager(KeyType.LIST);
        Moments costs = new Moments();
        boolean whole = true;
        if (inFull) {
            while (pager.hasNext() && costs.count < length) {
                pager.next().forEach(element -> costs.add(cost(KeyType.LIST, element)));
            }
        } else {
            whole = sampleWindows(pager, length, costs);
        }
        double ours = length * costs.mean();
        boolean serverMisled = costs.largest > NODE_SPLITTING_BYTES && Math.abs(ours - estimate.weight()) > 0.05 * ours;
        return estimate.withBytes(serverMisled ? Math.round(ours) : estimate.weight(), whole);
    }

    /** Visits windows in bit-reversed order, which covers the list evenly wherever it stops. Returns true if it saw all. */
    private boolean sampleWindows(ElementPager pager, long length, Moments costs) {
        long windows = (length + LIST_WINDOW - 1) / LIST_WINDOW;
        int bits = Long.SIZE - Long.numberOfLeadingZeros(windows);
        for (long turn = 0; turn < 1L << bits; turn++) {
            if (costs.count >= LEAST_SAMPLE && (costs.largest <= NODE_SPLITTING_BYTES || costs.isPrecise(length))) {
                return false;
            }
            long next = (Long.reverse(turn) >>> (Long.SIZE - bits)) * LIST_WINDOW;
            long end = Math.min(length, next + LIST_WINDOW);
            while (next < end) {
                List<ElementPager.Element> page = pager.range(next, (int) (end - next));
                page.forEach(element -> costs.add(cost(KeyType.LIST, element)));
                next = page.isEmpty() ? end : next + page.size();
            }
        }
        return true;
    }

    private ElementPager pager(KeyType type) {
        return new ElementPager(pacer, key, type, ElementPager.Detail.LENGTHS);
    }

    private double cost(KeyType type, ElementPager.Element element) {
        return model.elementBytes(type, element.memberLength(), element.valueLength());
    }
}
