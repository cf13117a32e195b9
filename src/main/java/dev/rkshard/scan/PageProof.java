package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.KeySize;
import dev.rkshard.model.KeyType;
import dev.rkshard.model.Units;
import dev.rkshard.redis.PageLimit;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how large a page of a collection can be, without reading any of it. MEMORY USAGE with k samples is the mean of
 * the first k elements or nodes times their number, so two such figures give the bytes between two positions. Halving the
 * heaviest stretch again and again either shows that all are small, or corners a giant element.
 */
final class PageProof {
    private static final long SMALL_BYTES = Units.MIB;
    /** What counts as small even on a node that has no memory to spare. */
    private static final long LEAST_SMALL_BYTES = 256 * 1024;

    private static final int STREAM_NODE_ENTRIES = 100;
    private static final int MOST_HALVINGS = 256;
    /** What a sample misses is sampling error, unless it is at least this much and a good part of the key. */
    private static final long GIANT_BYTES = 4 * Units.MIB;

    private record Stretch(int from, int to, double bytes) {}

    private final KeySize size;
    private final boolean repeatable;
    private final long length;
    private final ServerInfo info;
    private final IntFunction<@Nullable Long> usage;
    private final Map<Integer, Long> figures = new HashMap<>(Map.of(0, 0L));
    private final double free;
    private final double small;

    /** {@code usage} asks MEMORY USAGE with so many samples. */
    PageProof(KeySizer.Sized sized, ServerInfo info, IntFunction<@Nullable Long> usage) {
        this.size = sized.size();
        this.repeatable = sized.repeatable();
        this.length = requireNonNullElse(size.elements(), Long.MAX_VALUE);
        this.info = info;
        this.usage = usage;
        double most = figure("maxmemory") > 0 ? figure("maxmemory") : figure("total_system_memory");
        free = Math.max(0, most - figure("used_memory"));
        small = Math.max((double) LEAST_SMALL_BYTES, Math.min((double) SMALL_BYTES, free / 4));
    }

    PageLimit limit() {
        if (size.exact() && size.weight() <= small) {
            return allowing(true, Integer.MAX_VALUE);
        }
        // Of a key that was not seen whole, all that is sure is that it is no larger than the node's data.
        double whole = size.exact() ? (double) size.weight() : figure("used_memory_dataset");
        if (!repeatable || size.elements() == null) {
            return whole == 0
                    ? refusal("Without MEMORY USAGE or INFO, nothing shows that its elements are small enough to read.")
                    : byRoom(whole);
        }
        if (KeyType.HASH.equals(size.type()) && Capabilities.buildOf(info).atLeast(7, 4)) {
            // Its fields can be walked by name, which is cheaper than a proof.
            return byRoom(whole);
        }
        return byStretches(whole);
    }

    private PageLimit byStretches(double whole) {
        boolean byElement = size.type() != null && size.type().isSplittable();
        long units = byElement || !size.exact() ? length : nodes();
        int covered = (int) Math.min(units, KeySizer.SAMPLES);
        // Beyond the elements that can be told apart, a giant shows as what their mean fails to explain.
        double beyond = !size.exact() ? whole : (double) (size.weight() - sampled(covered));
        double mayBeChance = KeyType.HASH.equals(size.type()) || KeyType.SET.equals(size.type()) ? 0.05 : 0.5;
        if (size.exact() && beyond > Math.max((double) GIANT_BYTES, mayBeChance * whole)) {
            return refusal(PageLimit.hiding(beyond));
        }
        PriorityQueue<Stretch> stretches = new PriorityQueue<>(Comparator.comparingDouble(stretch -> -stretch.bytes()));
        // Where the number of nodes is unknown, too few make each look larger than it is.
        long divisor = byElement || size.exact() ? units : covered;
        stretches.add(stretch(0, covered, divisor));
        for (int i = 0; i < MOST_HALVINGS && stretches.element().bytes() > small; i++) {
            Stretch heaviest = stretches.remove();
            if (heaviest.to() - heaviest.from() <= 1) {
                return refusal(PageLimit.hiding(Math.min(whole, heaviest.bytes())));
            }
            int middle = (heaviest.from() + heaviest.to()) / 2;
            stretches.add(stretch(heaviest.from(), middle, divisor));
            stretches.add(stretch(middle, heaviest.to(), divisor));
        }
        double worst = Math.max(stretches.element().bytes(), Math.abs(beyond));
        double densest = stretches.stream()
                .mapToDouble(stretch -> stretch.bytes() / (stretch.to() - stretch.from()))
                .max()
                .orElseThrow();
        return worst > small && !hasRoomFor(worst)
                ? lackOfRoom(worst)
                : allowing(worst <= small, (int) (small / Math.max(1, densest)));
    }

    /** A list's or stream's nodes: the fewest samples that give the exact figure. If all are alike, items serve as well. */
    private long nodes() {
        // A stream of two nodes looks just like that, whatever its first one holds.
        if (sampled(1) == size.weight()
                && length > (KeyType.STREAM.equals(size.type()) ? STREAM_NODE_ENTRIES + 1 : 1)) {
            return length;
        }
        int tooFew = 0;
        int enough = (int) Math.min(length, KeySizer.MOST_SAMPLES);
        while (enough - tooFew > 1 && tooFew < KeySizer.SAMPLES) {
            int middle = Math.min(KeySizer.SAMPLES, (tooFew + enough) / 2);
            if (sampled(middle) == size.weight()) {
                enough = middle;
            } else {
                tooFew = middle;
            }
        }
        return enough;
    }

    private Stretch stretch(int from, int to, long units) {
        return new Stretch(from, to, ((double) sampled(to) * to - (double) sampled(from) * from) / Math.max(1, units));
    }

    private long sampled(int samples) {
        return figures.computeIfAbsent(samples, unused -> requireNonNullElse(usage.apply(samples), 0L));
    }

    private PageLimit byRoom(double worst) {
        return hasRoomFor(worst) ? allowing(false, Integer.MAX_VALUE) : lackOfRoom(worst);
    }

    private boolean hasRoomFor(double bytes) {
        return bytes > 0 && 2 * bytes <= free;
    }

    private PageLimit lackOfRoom(double worst) {
        return refusal("Nothing shows that its elements are small, and the node has "
                + (info.fields().isEmpty() ? "an unknown amount of memory" : Units.bytes(free))
                + " free for a reply of up to " + Units.bytes(worst) + ".");
    }

    private PageLimit allowing(boolean proved, int mostPerPage) {
        // The allocator's rounding alone can leave a quarter of a key unexplained.
        double rounding = Math.max((double) GIANT_BYTES, size.weight() / 4.0);
        return new PageLimit(proved, null, mostPerPage, length, size.weight(), hasRoomFor(rounding) ? rounding : small);
    }

    private PageLimit refusal(String danger) {
        return new PageLimit(false, danger, 1, length, 0, 0);
    }

    private double figure(String field) {
        return requireNonNullElse(info.number(field), 0.0);
    }
}
