package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.Pager;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sizes one big key, for a scan, {@code inspect} or a plan. MEMORY USAGE scales up a key's first elements, or a list's or
 * stream's first nodes, so its figure is exact just when it has seen them all.
 */
public final class KeySizer {
    static final int FIRST_SAMPLES = 128;
    /** Under 10 ms of the server's time. */
    static final int SAMPLES = 50_000;
    /** Up to about 40 ms, and so only for a key that the user names or whose estimate is in doubt. */
    static final int MOST_SAMPLES = 250_000;

    static final long QUICK_NANOS = 10_000_000;
    /**
     * Whatever SAMPLES says, every group and consumer of a stream is visited, and no small reply counts them. A stream has
     * few if it takes less than this, or if sizing it was quick.
     */
    static final long FEW_CONSUMERS_BYTES = Units.MIB;

    private static final int LEAST_NODE_BYTES = 48;

    /**
     * A key's size, and how it was come by.
     *
     * @param repeatable whether asking again with other SAMPLES is quick, and tells more
     */
    public record Sized(KeyName key, KeySize size, boolean repeatable) {}

    private final Pacer pacer;
    private final ServerInfo info;

    public KeySizer(Pacer pacer, ServerInfo info) {
        this.pacer = pacer;
        this.info = info;
    }

    /** Adds the bytes to what is known of a key: its type, and its length where that could be had. */
    public Sized measure(KeyName key, KeySize known) {
        Long first = usage(key, FIRST_SAMPLES);
        boolean quick = pacer.lastBusyNanos() < QUICK_NANOS;
        if (first == null || ReadCommand.lengthOf(known.type()) == null) {
            return new Sized(key, first == null ? known : known.withBytes(first, false), false);
        }
        if (info.has(ServerFacts.KEEPS_SIZES) || KeyType.STRING.equals(known.type())) {
            return new Sized(key, known.withBytes(first, true), false);
        }
        KeySize size = known.withBytes(first, isNoLongerThan(known, FIRST_SAMPLES));
        if (KeyType.STREAM.equals(known.type()) && first >= FEW_CONSUMERS_BYTES && !quick) {
            return new Sized(key, size, false);
        }
        size = size.exact() ? size : resample(key, size, SAMPLES);
        return new Sized(key, fitsLongestSample(size) ? resample(key, size, MOST_SAMPLES) : size, true);
    }

    /**
     * A better size than the estimate from {@link #SAMPLES}, where one can be had.
     *
     * @param inFull walk a set, sorted set or list too, as far as that is safe
     */
    KeySize lookCloser(KeyName key, KeySize estimate, boolean inFull) {
        KeyType type = estimate.type();
        Long length = estimate.elements();
        boolean byNames = KeyType.HASH.equals(type) && info.has(ServerFacts.HSCAN_NOVALUES);
        // A walk by names takes longer than the longest sample, but keeps nobody waiting.
        KeySize size = byNames && !inFull && length != null ? walk(key, estimate) : estimate;
        if (size.equals(estimate) && fitsLongestSample(size)) {
            size = resample(key, size, MOST_SAMPLES);
        }
        return inFull && !size.exact() && length != null && !KeyType.STREAM.equals(type) ? walk(key, size) : size;
    }

    /** Makes a size from {@link #SAMPLES} exact if it is, or if the time that they took shows that all would be quick too. */
    KeySize settle(KeyName key, KeySize sampled, long nanos) {
        KeySize size = judged(key, sampled, SAMPLES);
        boolean quick = isNoLongerThan(size, (int) Math.min(MOST_SAMPLES, SAMPLES * QUICK_NANOS / nanos));
        return quick && !size.exact() ? resample(key, size, MOST_SAMPLES) : size;
    }

    private KeySize walk(KeyName key, KeySize estimate) {
        Sized sized = new Sized(key, estimate, true);
        Pager pager = pager(sized, Pager.Detail.MEMBERS);
        Walked walked = walked(sized);
        try {
            // The count ends the walk of a key that grows as fast as it is read.
            while (pager.hasNext() && walked.count < 2 * requireNonNullElse(estimate.elements(), 0L)) {
                pager.next().forEach(walked::add);
            }
        } catch (NodeFailure e) {
            if (e.mayPass()) {
                throw e;
            }
            // The walk is denied, or the key changed its type under it.
        }
        return walked.size();
    }

    private static boolean fitsLongestSample(KeySize size) {
        boolean byElement = size.type() != null && size.type().isSplittable();
        return !size.exact() && (!byElement || size.elements() == null || isNoLongerThan(size, MOST_SAMPLES));
    }

    private static boolean isNoLongerThan(KeySize size, int samples) {
        return size.elements() != null && size.elements() <= samples;
    }

    private KeySize resample(KeyName key, KeySize size, int samples) {
        Long bytes = usage(key, samples);
        return bytes == null ? size : judged(key, size.withBytes(bytes, false), samples);
    }

    /** Marks a size from so many samples as exact, if they were all that there is. */
    private KeySize judged(KeyName key, KeySize size, int samples) {
        long bytes = size.weight();
        boolean byElement = size.type() != null && size.type().isSplittable();
        if (isNoLongerThan(size, samples) || (!byElement && bytes <= (long) samples * LEAST_NODE_BYTES)) {
            return size.withBytes(bytes, true);
        }
        // A stream's mean node is rounded, so samples of it can agree whatever they have missed.
        if (byElement ? size.elements() != null : KeyType.STREAM.equals(size.type())) {
            return size;
        }
        // If all were seen, fewer samples give the same figure. So do elements that are alike, but then one does too,
        // and
        // so may sizes that repeat, but not at both counts.
        return size.withBytes(
                bytes,
                !Objects.equals(usage(key, 1), bytes)
                        && Objects.equals(usage(key, samples * 4 / 5), bytes)
                        && Objects.equals(usage(key, samples - 1), bytes));
    }

    /** A pager for a collection that asks for no reply that the server cannot afford. */
    public Pager pager(Sized sized, Pager.Detail detail) {
        return new Pager(
                pacer,
                sized.key(),
                Objects.requireNonNull(sized.size().type()),
                detail,
                new PageProof(
                                sized,
                                ServerInfo.read(pacer.connection()),
                                PageScript.isAllowed(pacer.connection()),
                                samples -> usage(sized.key(), samples))
                        .limit());
    }

    public Walked walked(Sized sized) {
        return new Walked(sized.size(), MemoryModel.of(info.build(), true));
    }

    private @Nullable Long usage(KeyName key, int samples) {
        pacer.connection().send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", samples);
        return pacer.exchange(1).get(0).longOrNull();
    }

    /** Works out a key's size from the lengths of the elements that a walk sees. */
    public static final class Walked {
        /** Where no element costs more than this many times the mean, any sample of them is a good one. */
        private static final double ALIKE = 1.25;

        private final KeySize before;
        private final KeyType type;
        private final MemoryModel model;
        private long count;
        private double bytes;
        private double costliest;

        private Walked(KeySize before, MemoryModel model) {
            this.before = before;
            this.type = Objects.requireNonNull(before.type());
            this.model = model;
        }

        public void add(Pager.Element element) {
            double cost = model.elementBytes(type, element.memberLength(), element.valueLength());
            count++;
            bytes += cost;
            costliest = Math.max(costliest, cost);
        }

        /** The server's figure, unless that is an estimate and the walk has shown elements that it may have missed. */
        public KeySize size() {
            Long length = before.elements();
            if (before.exact()
                    || length == null
                    || count < 0.99 * length
                    || count == 0
                    || type.equals(KeyType.STREAM)) {
                return before;
            }
            double mean = bytes / count;
            return before.bytes() != null && costliest <= ALIKE * mean
                    ? before
                    : before.withBytes(Math.round(mean * length + model.tableBytes(type, length)), false);
        }
    }
}
