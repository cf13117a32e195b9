package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.PageLimit;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how large a page of a collection can be, without reading any of it. MEMORY USAGE with k samples is the mean of
 * the first k elements or nodes times their number, so two such figures give the bytes between two positions. Halving the
 * heaviest stretch again and again either shows that all are small, or corners a giant element. With a script to read
 * through, only the giant matters; without one, nothing is read unless the worst page is small.
 */
final class PageProof {
    private static final int MOST_HALVINGS = 256;
    /** MEMORY USAGE counts a list's nodes as they are stored, which may be compressed by up to so much. */
    private static final int MOST_COMPRESSION = 90;

    private record Stretch(int from, int to, double bytes) {}

    private final KeySize size;
    private final KeyType type;
    private final boolean repeatable;
    private final @Nullable PageScript script;
    private final boolean scripted;
    private final long length;
    private final ServerInfo info;
    private final IntFunction<@Nullable Long> usage;
    private final Map<Integer, Long> figures = new HashMap<>(Map.of(0, 0L));
    private final long small;

    /** {@code usage} asks MEMORY USAGE with so many samples. */
    PageProof(KeySizer.Sized sized, ServerInfo info, @Nullable PageScript script, IntFunction<@Nullable Long> usage) {
        this.size = sized.size();
        this.type = Objects.requireNonNull(size.type());
        this.repeatable = sized.repeatable();
        this.script = script;
        this.scripted = script != null;
        this.length = requireNonNullElse(size.elements(), Long.MAX_VALUE);
        this.info = info;
        this.usage = usage;
        small = scripted ? PageLimit.GIANT_BYTES : Math.min(Units.MIB, PageLimit.replyBytes(info));
    }

    PageLimit limit() {
        if (size.bytes() == null) {
            return limit(0, requireNonNullElse(info.number("used_memory_dataset"), Double.NaN), Integer.MAX_VALUE);
        }
        // A walk by names copies no value, and is cheaper than a proof.
        boolean byNames = scripted && type.equals(KeyType.HASH) && info.has(ServerFacts.HSCAN_NOVALUES);
        if (repeatable && size.elements() != null && size.weight() > small && !byNames) {
            return byStretches();
        }
        // A stream's bytes may be those of its groups.
        double mean = type.equals(KeyType.STREAM) ? 0 : (double) size.weight() / Math.max(1, length);
        return limit(mean, (double) size.weight(), Integer.MAX_VALUE);
    }

    private PageLimit byStretches() {
        double whole = (double) size.weight();
        long units = type.isSplittable() || !size.exact() ? length : nodes();
        int covered = (int) Math.min(units, KeySizer.SAMPLES);
        // Where the number of nodes is unknown, too few make each look larger than it is.
        long divisor = type.isSplittable() || size.exact() ? units : covered;
        PriorityQueue<Stretch> stretches = new PriorityQueue<>(Comparator.comparingDouble(stretch -> -stretch.bytes()));
        Stretch all = stretch(0, covered, divisor);
        stretches.add(all);
        for (int i = 0; i < MOST_HALVINGS && isWorthHalving(stretches.element()); i++) {
            Stretch heaviest = stretches.remove();
            int middle = (heaviest.from() + heaviest.to()) / 2;
            stretches.add(stretch(heaviest.from(), middle, divisor));
            stretches.add(stretch(middle, heaviest.to(), divisor));
        }
        Stretch heaviest = stretches.element();
        // Every sample of a stream counts its groups, which then look like a part of its first node.
        boolean cornered = heaviest.to() - heaviest.from() == 1
                && !(scripted && type.equals(KeyType.STREAM) && heaviest.from() == 0);
        // In a hash or set the first elements are a fair sample, so a giant beyond them shows as what their mean does
        // not explain. In any other order, larger elements early on can hide it, and larger ones later can feign it.
        boolean fair = type.equals(KeyType.HASH) || type.equals(KeyType.SET);
        double unexplained = whole - (double) sampled(covered);
        double chance = type.equals(KeyType.HASH) ? 0.05 : fair ? 0.25 : scripted ? 1 : 0.5;
        double giant = Math.max(
                cornered ? Math.min(whole, heaviest.bytes()) : 0, unexplained > chance * whole ? unexplained : 0);
        double worst = !size.exact() || !type.isSplittable() ? whole : Math.max(heaviest.bytes(), whole - all.bytes());
        double densest = stretches.stream()
                .mapToDouble(stretch -> stretch.bytes() / Math.max(1, stretch.to() - stretch.from()))
                .max()
                .orElseThrow();
        return limit(giant, worst, type.isSplittable() ? (int) (small / Math.max(1, densest)) : Integer.MAX_VALUE);
    }

    private boolean isWorthHalving(Stretch stretch) {
        return stretch.bytes() > small && stretch.to() - stretch.from() > 1;
    }

    /** A list's or stream's nodes: the fewest samples that give the exact figure. If all are alike, items serve as well. */
    private long nodes() {
        if (sampled(1) == size.weight()) {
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

    /** {@code element} is the largest that the figures point to, and {@code page} the most that they allow in one page. */
    private PageLimit limit(double element, double page, int mostPerPage) {
        long replyBytes = PageLimit.replyBytes(info);
        // An estimate may have missed an element of any size that the node's data has room for. A short sequence's has
        // not.
        double worst = size.exact() || (!type.isSplittable() && page <= replyBytes)
                ? page
                : Math.max(page, requireNonNullElse(info.number("used_memory_dataset"), Double.NaN));
        boolean proven = worst * (type.equals(KeyType.LIST) ? MOST_COMPRESSION : 1) <= PageLimit.worstReplyBytes(info);
        String unproven =
                "Nothing shows that its elements are small enough to fetch, so their sizes are unknown. Allow "
                        + PageScript.evalOf(info) + ", which measures them inside the server.";
        String giant = element > PageLimit.GIANT_BYTES ? PageLimit.hiding(element) : null;
        return new PageLimit(
                script,
                giant,
                scripted || proven ? null : unproven,
                mostPerPage,
                length,
                size.weight(),
                replyBytes,
                info.isFull());
    }
}
