package dev.rkshard.rules.advice;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.Survey;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What to do about keys that a library owns. */
public final class OwnerAdvice {
    private OwnerAdvice() {}

    /** For the whole of a queue or map: the cures of its big keys, the heaviest first, and then the library's. */
    public static List<String> forSize(Survey survey, Owner owner) {
        Stream<String> ofBigKeys = survey.keyspace().bigKeys().stream()
                .filter(key -> owner.owns(key.id()) && survey.limits().excess(key.size()) > 1)
                .map(key -> owner.cure(key.id()));
        return Stream.concat(ofBigKeys, Stream.of(owner.cure())).toList();
    }

    public static String forLoad(Owner owner) {
        return requireNonNullElse(owner.loadCure(), "Have the application call the library less often, or in batches.");
    }

    public static String forTag(Owner owner) {
        return owner.needsTag()
                ? "Keep the tag: the library uses these keys together, even if no such call was sampled."
                : "The library does not need the tag. Only its own prefix setting can drop it, and it then no longer finds the old keys.";
    }

    /** Where the keys only look like the library's, {@code otherwise} is the advice for an application's own. */
    public static Text of(Owner owner, List<String> cures, Text otherwise) {
        // The cure of a whole queue may be made of those of its lists.
        String all = cures.stream()
                .filter(cure -> cures.stream().noneMatch(other -> !other.equals(cure) && other.contains(cure)))
                .distinct()
                .collect(Collectors.joining(" "));
        return owner.sure() ? Text.of(all) : Text.of("If that is so: " + all + " If it is your own: ", otherwise);
    }
}
