package dev.rkshard.tally;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns skeletons into the templates that a report shows. */
public final class Templates {
    private static final String ID = String.valueOf(Skeleton.ID);
    private static final Pattern JOINED_IDS = Pattern.compile(ID + "(?:[-_.+%]*" + ID + ")+");
    private static final Pattern SEPARATED_IDS = Pattern.compile(ID + "(?:[:/ ,|]+" + ID + ")+");
    private static final Pattern LOWER_CASE_WORD = Pattern.compile("[a-z]{4}");
    private static final Pattern LETTER_BEFORE_ID = Pattern.compile("(?<=[:{/|])[a-zA-Z]-?" + ID);
    /** With this many lengths, a run of ids is one id that holds separators: a path, a phrase, an IPv6 address. */
    private static final int LENGTHS_OF_ONE_ID = 3;

    private static final int MOST_KEYS_OF_A_STRAY = 3;
    private static final int FEWEST_KEYS_TO_ADOPT = 30;
    private static final int MOST_ADOPTERS = 200;

    private Templates() {}

    /** Maps each skeleton, given with its number of keys, to its template. */
    public static Map<String, KeyPattern> learn(Map<String, Long> keysBySkeleton) {
        Map<String, String> templates = Generalizer.generalize(keysBySkeleton, true);
        templates.replaceAll((skeleton, general) -> JOINED_IDS
                .matcher(general.replace(Generalizer.LEARNED, Skeleton.ID))
                .replaceAll(ID));
        rewrite(templates, SEPARATED_IDS, variants -> variants >= LENGTHS_OF_ONE_ID);
        adoptStrays(templates, keysBySkeleton);
        // In o-17 the letter is part of the id, unless it is what tells two families apart.
        rewrite(templates, LETTER_BEFORE_ID, variants -> variants == 1);
        Map<String, KeyPattern> patterns = new HashMap<>();
        templates.forEach((skeleton, template) -> patterns.put(skeleton, Skeleton.toPattern(template)));
        return patterns;
    }

    /** A random id sometimes looks half like words. Its few keys join the large family that they fit; plain words do not. */
    private static void adoptStrays(Map<String, String> templates, Map<String, Long> keysBySkeleton) {
        Map<String, Long> keys = new HashMap<>();
        templates.forEach(
                (skeleton, template) -> keys.merge(template, requireNonNull(keysBySkeleton.get(skeleton)), Long::sum));
        Map<KeyPattern, String> families = keys.entrySet().stream()
                .filter(family -> family.getValue() >= FEWEST_KEYS_TO_ADOPT
                        && !family.getKey().startsWith(ID))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MOST_ADOPTERS)
                .collect(Collectors.toMap(family -> Skeleton.toPattern(family.getKey()), Map.Entry::getKey));
        PatternIndex index = new PatternIndex(families.keySet());
        templates.replaceAll((skeleton, template) -> {
            if (requireNonNull(keys.get(template)) > MOST_KEYS_OF_A_STRAY) {
                return template;
            }
            KeyName stray = KeyName.of(template.replace(Skeleton.ID, '0').getBytes(ISO_8859_1));
            KeyPattern family = index.findStrictly(stray);
            List<KeyName> parts = family == null ? null : family.capture(stray);
            return parts != null && parts.stream().allMatch(Templates::looksRandom)
                    ? requireNonNull(families.get(family))
                    : template;
        });
    }

    /** An id alone, or a mix with capitals inside it. */
    private static boolean looksRandom(KeyName part) {
        String text = new String(part.bytes(), ISO_8859_1);
        return text.chars().noneMatch(Character::isLetter)
                || (text.chars().skip(1).anyMatch(Character::isUpperCase)
                        && text.chars().anyMatch(c -> Character.isLowerCase(c) || Character.isDigit(c)))
                || (text.indexOf('0') >= 0 && !LOWER_CASE_WORD.matcher(text).find());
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
