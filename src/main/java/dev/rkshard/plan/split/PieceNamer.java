package dev.rkshard.plan.split;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Slots;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds unused names that give every master the same number of pieces, give or take one. It tries no salt, then one salt
 * for all pieces, which keeps the application's code to a template, and last a salt for each piece.
 */
final class PieceNamer {
    private static final int MOST_NAMES_FOR_ONE_SALT = 1_000_000;
    private static final int MOST_SHARED_SALTS = 5000;
    private static final int MOST_TRIES_PER_PIECE = 100_000;
    private static final int MOST_CLASHES = 20;
    private static final int LETTERS = 26;

    /**
     * The chosen names.
     *
     * @param template null where each piece has a salt of its own
     */
    record Names(List<KeyName> pieces, @Nullable KeyPattern template) {}

    private final PieceNameTemplate template;
    private final List<Integer> numbers;
    /** The master of each slot that a piece may use, and -1 for the others. */
    private final int[] owners;

    private final int masters;
    private final int usableMasters;
    private final Set<KeyName> taken = new HashSet<>();

    PieceNamer(PieceNameTemplate template, List<Integer> numbers, TargetCluster cluster, int sourceSlot) {
        this.template = template;
        this.numbers = numbers;
        this.owners = IntStream.range(0, Slots.COUNT)
                .map(slot -> slot == sourceSlot && cluster.clusterMode() ? -1 : cluster.ownerOf(slot))
                .toArray();
        this.masters = cluster.masters().size();
        this.usableMasters = (int)
                Arrays.stream(owners).filter(owner -> owner >= 0).distinct().count();
    }

    /** {@code inUse} answers with those pieces whose own name, or a companion's, exists. */
    Names choose(Function<List<KeyName>, Set<KeyName>> inUse) {
        for (int clashes = 0; ; clashes++) {
            Names names = template.isSalted() ? search() : withSalt("");
            Set<KeyName> used = inUse.apply(names.pieces());
            if (used.isEmpty()) {
                return names;
            }
            if (!template.isSalted() || clashes == MOST_CLASHES) {
                throw Failure.usage(Collections.min(used).abbreviated()
                        + " or a companion of it already exists, and a plan never reuses a key. Choose another --name"
                        + (template.isSalted() ? "." : ", or put <salt> into its tag."));
            }
            taken.addAll(used);
        }
    }

    private Names search() {
        int salts = Math.min(MOST_SHARED_SALTS, MOST_NAMES_FOR_ONE_SALT / numbers.size());
        for (int attempt = 0; attempt < salts; attempt++) {
            String salt = salt(attempt);
            Fill fill = new Fill();
            if (numbers.stream().allMatch(number -> fill.add(template.name(number, salt)))) {
                return withSalt(salt);
            }
        }
        Fill fill = new Fill();
        return new Names(numbers.stream().map(number -> place(number, fill)).toList(), null);
    }

    private Names withSalt(String salt) {
        return new Names(
                numbers.stream().map(number -> template.name(number, salt)).toList(), template.withSalt(salt));
    }

    private KeyName place(int number, Fill fill) {
        Supplier<Stream<KeyName>> candidates = () ->
                IntStream.range(0, MOST_TRIES_PER_PIECE).mapToObj(attempt -> template.name(number, salt(attempt)));
        return candidates
                .get()
                .filter(fill::add)
                .findFirst()
                .or(() -> candidates.get().filter(this::isUsable).findFirst())
                .orElseThrow(() -> Failure.usage("The cluster has no slot for a piece to go to."));
    }

    private boolean isUsable(KeyName name) {
        return owners[name.slot()] >= 0 && !taken.contains(name);
    }

    /** Nothing, then :a to :z, :aa and so on. */
    private static String salt(int attempt) {
        StringBuilder letters = new StringBuilder();
        for (int rest = attempt; rest > 0; rest = (rest - 1) / LETTERS) {
            letters.insert(0, (char) ('a' + (rest - 1) % LETTERS));
        }
        return attempt == 0 ? "" : ":" + letters;
    }

    /** Counts pieces by master, and turns down one after which the counts could not end up even. */
    private final class Fill {
        private final int[] counts = new int[masters];
        private final int share = numbers.size() / Math.max(1, usableMasters);
        private int spare = numbers.size() % Math.max(1, usableMasters);

        boolean add(KeyName name) {
            if (!isUsable(name)) {
                return false;
            }
            int owner = owners[name.slot()];
            if (counts[owner] > share || (counts[owner] == share && spare == 0)) {
                return false;
            }
            spare -= counts[owner] == share ? 1 : 0;
            counts[owner]++;
            return true;
        }
    }
}
