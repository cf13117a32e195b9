package dev.rkshard.library;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.library.KeyLayout.Place;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The cure for a queue's jobs goes by the state that most are in: removing finished ones frees nothing of a backlog. */
final class JobCure {
    /** With fewer, the lists say nothing of where the memory is. */
    private static final double LEAST_JOBS = 100;

    private static final double TELLING_SHARE = 0.25;

    /** For a key whose length was not asked: about what one id takes in a list, and in a sorted set. */
    private static final double LIST_ITEM_BYTES = 16;

    private static final double MEMBER_BYTES = 90;

    private JobCure() {}

    /** An entry without a unit, whose keys name no queue, goes by all queues of the library of the same name. */
    static String of(Library library, int db, Place place, List<Library> libraries, Map<KeyId, KeySize> known) {
        Map<String, Double> jobsByCure = new HashMap<>();
        List<Library> entries = library.unit() != null
                ? List.of(library)
                : libraries.stream()
                        .filter(other -> other.name().equals(library.name()))
                        .toList();
        for (Library entry : entries) {
            for (KeyLayout list : entry.jobLists()) {
                known.forEach((key, size) -> list.places(key.key()).stream()
                        .filter(at -> key.db() == db && (library.unit() == null || at.equals(place)))
                        .flatMap(at -> entry.kindOf(key.key(), at).stream())
                        .findFirst()
                        .ifPresent(kind -> jobsByCure.merge(
                                requireNonNullElse(kind.cure(), entry.cure()), jobs(kind, size), Double::sum)));
            }
        }
        double all =
                jobsByCure.values().stream().mapToDouble(Double::doubleValue).sum();
        double most = jobsByCure.values().stream()
                .mapToDouble(Double::doubleValue)
                .max()
                .orElse(0);
        return all < LEAST_JOBS
                ? library.cure()
                : jobsByCure.entrySet().stream()
                        .filter(state -> state.getValue() >= Math.min(most, TELLING_SHARE * all))
                        .sorted(Map.Entry.<String, Double>comparingByValue()
                                .reversed()
                                .thenComparing(Map.Entry::getKey))
                        .map(Map.Entry::getKey)
                        .collect(Collectors.joining(" "));
    }

    private static double jobs(Library.Key kind, KeySize size) {
        return size.elements() != null
                ? size.elements().doubleValue()
                : (double) size.weight() / (KeyType.LIST.equals(kind.type()) ? LIST_ITEM_BYTES : MEMBER_BYTES);
    }
}
