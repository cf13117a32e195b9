package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns skeletons into the templates that a report shows. */
public final class Templates {
    private static final String ID = String.valueOf(Skeleton.ID);
    private static final Pattern JOINED_IDS = Pattern.compile(ID + "(?:[-_.+%]*" + ID + ")+");
    private static final Pattern SEPARATED_IDS = Pattern.compile(ID + "(?:[:/ ,|]+" + ID + ")+");
    private static final Pattern LETTER_BEFORE_ID = Pattern.compile("(?<=[:{/|])[a-zA-Z]-?" + ID);
    /** With this many lengths, a run of ids is one id that holds separators: a path, a phrase, an IPv6 address. */
    private static final int LENGTHS_OF_ONE_ID = 3;

    private Templates() {}

    /** Maps each skeleton, given with its number of keys and one of them, to its template. */
    public static Map<String, KeyPattern> learn(Map<String, Long> keysBySkeleton, Function<String, KeyName> examples) {
        Map<String, String> folded = LegacyWords.fold(keysBySkeleton);
        UnaryOperator<String> settled =
                skeleton -> requireNonNull(folded.get(skeleton)).replace(Skeleton.BINARY, Skeleton.ID);
        Map<String, Long> keys = new HashMap<>();
        keysBySkeleton.forEach((skeleton, count) -> keys.merge(settled.apply(skeleton), count, Long::sum));
        Map<String, String> generalized = Generalizer.generalize(keys, true);
        Map<String, String> templates = new HashMap<>();
        keysBySkeleton
                .keySet()
                .forEach(skeleton -> templates.put(skeleton, requireNonNull(generalized.get(settled.apply(skeleton)))));
        templates.replaceAll((skeleton, general) -> JOINED_IDS
                .matcher(general.replace(Generalizer.LEARNED, Skeleton.ID))
                .replaceAll(ID));
        rewrite(templates, SEPARATED_IDS, variants -> variants >= LENGTHS_OF_ONE_ID);
        Strays.adopt(templates, keysBySkeleton, examples);
        // In o-17 the letter is part of the id, unless it is what tells two families apart.
        rewrite(templates, LETTER_BEFORE_ID, variants -> variants == 1);
        Map<String, KeyPattern> patterns = new HashMap<>();
        templates.forEach((skeleton, template) -> patterns.put(skeleton, Skeleton.toPattern(template)));
        return patterns;
    }

    /** Replaces what matches by one id, where an agreeable number of templates would thereby become the same. */
    private static void rewrite(Map<String, String> templates, Pattern what, IntPredicate agreeable) {
        Map<String, String> rewritten = new HashMap<>();
        Map<String, List<String>> byResult = templates.values().stream()
                .distinct()
                .collect(
                        Collectors.groupingBy(template -> what.matcher(template).replaceAll(ID)));
        byResult.values().removeIf(variants -> !agreeable.test(variants.size()));
        byResult.forEach((result, variants) -> variants.forEach(variant -> rewritten.put(variant, result)));
        templates.replaceAll((skeleton, template) -> rewritten.getOrDefault(template, template));
    }
}
