package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.survey.KeySample;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The keys with the highest score, each once. Ties go by name, so that the order of a scan does not matter. */
final class TopKeys {
    private final int capacity;
    private final ToDoubleFunction<KeySample> score;
    private final TreeSet<KeySample> ranked;
    private final Set<KeyId> held = new HashSet<>();
    private double lowest = Double.NEGATIVE_INFINITY;
    private @Nullable KeySample last;

    TopKeys(int capacity, ToDoubleFunction<KeySample> score) {
        this.capacity = capacity;
        this.score = score;
        ranked = new TreeSet<>(Comparator.comparingDouble(score).reversed().thenComparing(KeySample::id));
    }

    boolean wouldTake(KeySample sample) {
        double value = score.applyAsDouble(sample);
        return value > lowest
                || (value == lowest && last != null && sample.key().compareTo(last.key()) < 0);
    }

    boolean holds(KeySample sample) {
        return held.contains(sample.abbreviated().id());
    }

    void offer(KeySample sample) {
        if (!wouldTake(sample)) {
            return;
        }
        KeySample kept = sample.abbreviated();
        if (held.add(kept.id())) {
            ranked.add(kept);
        }
        if (ranked.size() > capacity) {
            held.remove(requireNonNull(ranked.pollLast()).id());
            last = ranked.last();
            lowest = score.applyAsDouble(last);
        }
    }

    List<KeySample> sorted() {
        return List.copyOf(ranked);
    }
}
