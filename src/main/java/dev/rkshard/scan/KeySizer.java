package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.memory.StreamBytes;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.PageLimit;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.Pager;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.streams.StreamProbe;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sizes one big key, for a scan, {@code inspect} or a plan. MEMORY USAGE scales up a key's first elements, or a list's or
 * stream's first nodes, so its figure is exact just when it has seen them all.
 */
public final class KeySizer {
    static final int FIRST_SAMPLES = 128;
    /** Under 10 ms of the server's time, at the 0.2 microseconds that an element in scattered memory takes. */
    static final int SAMPLES = 45_000;
    /** Only where the time of fewer has shown that these are quick too. */
    static final int MOST_SAMPLES = 250_000;

    static final long QUICK_NANOS = 10_000_000;
    /**
     * Whatever SAMPLES says, every group and consumer of a stream is visited, and no small reply counts them. A stream has
     * few if it takes less than this, or if sizing it was quick.
     */
    static final long FEW_CONSUMERS_BYTES = Units.MIB;

    /** Elements that no sample has visited yet are slower, so a longer one aims lower. */
    private static final long AIMED_NANOS = 7_000_000;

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
        return new Sized(key, size.exact() ? size : resample(key, size), true);
    }

    /** The size to report: with a stream's groups and true memory, and never more than the node has. */
    public KeySize toReport(Sized sized) {
        KeySize size = sized.size();
        if (!KeyType.STREAM.equals(size.type()) || size.bytes() == null) {
            return info.fit(size);
        }
        boolean slow = !sized.repeatable() && !size.exact();
        KeySize asked = new StreamProbe()
                .describe(pacer, info, List.of(new StreamProbe.Asked(sized.key(), size, slow)))
                .get(0);
        boolean doubtful = asked.groups() == null && size.weight() >= StreamBytes.NOTABLE;
        return info.fit(doubtful ? asked.withBytes(size.weight(), false) : asked);
    }

    KeySize resample(KeyName key, KeySize size) {
        Long bytes = usage(key, SAMPLES);
        return bytes == null ? size : settle(key, size.withBytes(bytes, false), pacer.lastBusyNanos());
    }

    /**
     * Improves a size from {@link #SAMPLES} that took so long. The sample grows in steps, each timed, for as long as it
     * promises to see all that there is in one quick command.
     */
    KeySize settle(KeyName key, KeySize sampled, long nanos) {
        KeySize size = judged(key, sampled, SAMPLES);
        // Of a list or stream, the number of nodes is unknown.
        boolean byElement = size.type() != null && size.type().isSplittable() && size.elements() != null;
        long all = byElement ? requireNonNull(size.elements()) : MOST_SAMPLES;
        int samples = SAMPLES;
        while (!size.exact() && samples < all && all <= MOST_SAMPLES) {
            int more = (int) Math.min(all, samples * 3 / 2);
            Long bytes = nanos * (byElement ? all : more) / samples <= AIMED_NANOS ? usage(key, more) : null;
            if (bytes == null) {
                break;
            }
            nanos = pacer.lastBusyNanos();
            samples = more;
            size = judged(key, size.withBytes(bytes, false), samples);
        }
        return size;
    }

    /** A better size than an estimate, as far as a walk is safe. */
    KeySize walk(KeyName key, KeySize estimate) {
        Sized sized = new Sized(key, estimate, true);
        Pager pager = pager(sized, Pager.Detail.MEMBERS);
        Walked walked = walked(sized);
        // The count also ends the walk of a key that grows as fast as it is read.
        long most = 2 * requireNonNullElse(estimate.elements(), 0L);
        try {
            while (pager.hasNext() && walked.count < most) {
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

    private static boolean isNoLongerThan(KeySize size, int samples) {
        return size.elements() != null && size.elements() <= samples;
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
        // and so may sizes that repeat, but not at both counts.
        return size.withBytes(
                bytes,
                !Objects.equals(usage(key, 1), bytes)
                        && Objects.equals(usage(key, samples * 4 / 5), bytes)
                        && Objects.equals(usage(key, samples - 1), bytes));
    }

    /** A pager for a collection that asks for no reply that the server cannot afford. */
    public Pager pager(Sized sized, Pager.Detail detail) {
        return pager(sized, detail, 0);
    }

    /** The same for a stream that {@link #toReport} has described. Its groups would otherwise pass for giant entries. */
    public Pager streamPager(Sized sized, KeySize described) {
        KeySize size = sized.size();
        if (described.groups() == null || described.groups().count() == 0) {
            return pager(sized, Pager.Detail.MEMBERS);
        }
        long entries = Math.min(size.weight(), described.weightWithoutGroups());
        Sized alone = new Sized(sized.key(), size.withBytes(entries, size.exact()), sized.repeatable());
        return pager(alone, Pager.Detail.MEMBERS, size.weight() - entries);
    }

    private Pager pager(Sized sized, Pager.Detail detail, long notElements) {
        ServerInfo now = ServerInfo.read(pacer.connection());
        PageScript script = PageScript.ifAllowed(pacer.connection(), now);
        PageLimit limit = new PageProof(sized, now, script, samples -> {
                    Long bytes = usage(sized.key(), samples);
                    return bytes == null ? null : Math.max(0, bytes - notElements);
                })
                .limit();
        return new Pager(pacer, sized.key(), requireNonNull(sized.size().type()), detail, limit);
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
            this.type = requireNonNull(before.type());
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
