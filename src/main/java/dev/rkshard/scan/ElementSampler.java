package dev.rkshard.scan;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeySize;
import dev.rkshard.model.KeyType;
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

    private static final int LOWEST_RANKS = 1000;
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
        if (type == null || length == null || estimate.bytes() == null || ReadCommand.lengthOf(type) == null) {
            return estimate;
        }
        try {
            return type.isSplittable()
                    ? measureTable(type, length)
                    : new SequenceSampler(pacer, key, estimate, inFull).measure(type, length);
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

    private ElementPager pager(KeyType type) {
        return new ElementPager(pacer, key, type, ElementPager.Detail.LENGTHS);
    }

    private double cost(KeyType type, ElementPager.Element element) {
        return model.elementBytes(type, element.memberLength(), element.valueLength());
    }
}
