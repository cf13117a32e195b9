package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of a collection with its pieces, both ways.
 *
 * @param digest of the pieces
 * @param disturbed whether a master may have failed meanwhile, and so may have lost what had already been compared
 */
record Pass(Verification found, String digest, boolean disturbed) {
    private static final int EXAMPLES_OF_A_KIND = 3;
    private static final int MOST_TRIES = 5;

    /** {@code agreed} gets each of the source's members that its piece has too. */
    static Pass run(Split split, SplitKey key, @Nullable Repair repair, Consumer<Look> agreed) {
        long lostBefore = split.masters().lostConnections();
        Set<Verification.Example> examples = new LinkedHashSet<>();
        Counts forward = new Counts(key, examples, agreed);
        long members = new Comparison(split, key, repair, forward).source();
        Counts backward = new Counts(key, examples, look -> {});
        String digest = Comparison.total(new Comparison(split, key, repair, backward).pieces());
        Expiries expiries = new Expiries(split, key);
        if (repair != null) {
            expiries.align();
        }
        // Both directions meet a member that is different.
        ToLongFunction<Difference> count = kind -> Math.max(forward.of(kind), backward.of(kind));
        Verification found = new Verification(
                key.source(),
                members,
                count.applyAsLong(Difference.MISSING),
                count.applyAsLong(Difference.DIFFERENT),
                count.applyAsLong(Difference.EXTRA),
                count.applyAsLong(Difference.MISPLACED),
                expiries.differing(false).size(),
                List.copyOf(examples));
        return new Pass(found, digest, split.masters().lostConnections() != lostBefore);
    }

    /** Repeats a reading until no master was lost in its course. */
    static <T> T undisturbed(Split split, Supplier<T> reading) {
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            long lostBefore = split.masters().lostConnections();
            T result = reading.get();
            if (split.masters().lostConnections() == lostBefore) {
                return result;
            }
        }
        throw Failure.access(
                "A master was lost in each of " + MOST_TRIES + " comparisons. Try again when the cluster is calm.");
    }

    private static final class Counts implements Comparison.Listener {
        private final SplitKey key;
        private final Set<Verification.Example> examples;
        private final Consumer<Look> agreed;
        private final Map<Difference, Long> counts = new EnumMap<>(Difference.class);

        Counts(SplitKey key, Set<Verification.Example> examples, Consumer<Look> agreed) {
            this.key = key;
            this.examples = examples;
            this.agreed = agreed;
        }

        @Override
        public void agreed(Look look) {
            agreed.accept(look);
        }

        @Override
        public void differs(Look look) {
            Difference kind = Difference.of(look);
            counts.merge(kind, 1L, Long::sum);
            if (examples.stream().filter(example -> example.kind() == kind).count() < EXAMPLES_OF_A_KIND) {
                examples.add(new Verification.Example(
                        kind,
                        key.piece(look.spot().piece()),
                        look.spot().member().abbreviated()));
            }
        }

        long of(Difference kind) {
            return counts.getOrDefault(kind, 0L);
        }
    }
}
