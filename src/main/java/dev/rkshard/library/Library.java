package dev.rkshard.library;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the catalogue.
 *
 * @param unit what the keys with one {@code <name>} make up, such as "queue"
 * @param custom whether it comes from the user's config
 * @param cure for keys that have grown too big
 * @param loadCure for keys that take too much traffic
 * @param keys the first that fits a name describes it
 * @param jobLists the keys that list its jobs by state; the longest tell which cure frees the jobs' own keys
 * @param signs any one of these lists, found whole, proves the library; without signs and hints, its keys do
 * @param hints the same, for what only suggests it
 */
public record Library(
        String name,
        @Nullable String unit,
        boolean custom,
        boolean needsTag,
        String cure,
        @Nullable String loadCure,
        List<Key> keys,
        List<KeyLayout> jobLists,
        List<List<KeyLayout>> signs,
        List<List<KeyLayout>> hints) {

    /** One kind of key, with its type if it has only one, and its cure if that is not the library's. */
    public record Key(
            KeyLayout layout,
            @Nullable KeyType type,
            @Nullable String cure) {}

    /** What is looked for beside a key. */
    Stream<KeyLayout> companions() {
        return Stream.of(signs, hints, List.of(jobLists))
                .flatMap(List::stream)
                .flatMap(List::stream)
                .filter(sign -> !sign.hasWildcard());
    }

    /** The first kind of key that has this name at that place. */
    Optional<Key> kindOf(KeyName key, KeyLayout.Place place) {
        return keys.stream()
                .filter(kind -> kind.layout.places(key).contains(place))
                .findFirst();
    }
}
