package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A random id sometimes looks half like words. Its few keys join the large family that they fit; plain words do not. */
final class Strays {
    private static final Pattern LOWER_CASE_WORD = Pattern.compile("[a-z]{4}");
    private static final Pattern CAMEL_CASE = Pattern.compile("[a-zA-Z][a-z]{2,}+(?:[A-Z][a-z]{2,}+)++");
    private static final Pattern TOKEN = Pattern.compile("(?=.+[A-Z])(?=.*[a-z\\d])[\\w+/.-]{7,}");
    private static final int MOST_KEYS_OF_A_STRAY = 3;
    private static final int FEWEST_KEYS_TO_ADOPT = 30;
    private static final int MOST_ADOPTERS = 200;

    /** Beside a family of this many times its keys, even a scrap of an id recurs. */
    private static final int DWARFED = 100;

    /** A family of tokens or binary ids, with the parts of one of its keys. */
    private record RandomFamily(KeyPattern pattern, String template, List<KeyName> parts) {}

    private final Skeleton reader = new Skeleton();
    private final Map<String, Long> keysByTemplate = new HashMap<>();
    private final Map<KeyPattern, String> families = new LinkedHashMap<>();
    private final List<RandomFamily> randomFamilies = new ArrayList<>();
    private final PatternIndex index;

    private Strays(
            Map<String, String> templates, Map<String, Long> keysBySkeleton, Function<String, KeyName> examples) {
        Map<String, String> commonest = new HashMap<>();
        Comparator<String> byKeys = Comparator.<String>comparingLong(row -> requireNonNull(keysBySkeleton.get(row)))
                .thenComparing(Comparator.naturalOrder());
        templates.forEach((skeleton, template) -> {
            keysByTemplate.merge(template, requireNonNull(keysBySkeleton.get(skeleton)), Long::sum);
            commonest.merge(template, skeleton, BinaryOperator.maxBy(byKeys));
        });
        keysByTemplate.keySet().stream()
                .filter(template -> keys(template) >= FEWEST_KEYS_TO_ADOPT)
                .sorted(Comparator.comparingLong(this::keys).reversed())
                .limit(MOST_ADOPTERS)
                .forEachOrdered(template -> families.putIfAbsent(Skeleton.toPattern(template), template));
        families.forEach((pattern, template) -> {
            List<KeyName> parts = pattern.captureLoosely(examples.apply(requireNonNull(commonest.get(template))));
            if (parts != null
                    && parts.stream()
                            .anyMatch(part ->
                                    isBinary(part) || segments(part).stream().anyMatch(Strays::isToken))) {
                randomFamilies.add(new RandomFamily(pattern, template, parts));
            }
        });
        index = new PatternIndex(families.keySet().stream()
                .filter(family -> family.literals().get(0).length() > 0)
                .toList());
    }

    /** Gives each stray skeleton the template of its family. */
    static void adopt(
            Map<String, String> templates, Map<String, Long> keysBySkeleton, Function<String, KeyName> examples) {
        Strays strays = new Strays(templates, keysBySkeleton, examples);
        templates.replaceAll((skeleton, template) -> {
            String family = strays.familyOfKey(examples.apply(skeleton), template);
            return family != null ? family : strays.familyOfTemplate(template);
        });
    }

    /** A template hides how random a name was. A real key shows it, by an id just as long as the family's. */
    private @Nullable String familyOfKey(KeyName key, String template) {
        for (RandomFamily family : randomFamilies) {
            if (keys(template) > Math.max(MOST_KEYS_OF_A_STRAY, keys(family.template) / DWARFED)) {
                break;
            }
            List<KeyName> parts = family.pattern.captureLoosely(key);
            // A word that was kept for recurring is no scrap of an id.
            if (parts != null
                    && (keys(template) <= MOST_KEYS_OF_A_STRAY || legacyBytes(template) <= legacyBytes(family.template))
                    && IntStream.range(0, parts.size()).allMatch(i -> isLike(parts.get(i), family.parts.get(i)))) {
                return family.template;
            }
        }
        return null;
    }

    private boolean isLike(KeyName part, KeyName usual) {
        if (isBinary(usual)) {
            return part.length() == usual.length() && isBinary(part);
        }
        List<String> own = segments(part);
        List<String> others = segments(usual);
        return own.size() == others.size()
                && IntStream.range(0, own.size())
                        .allMatch(i -> isToken(others.get(i))
                                ? own.get(i).length() == others.get(i).length() && isToken(own.get(i))
                                : shape(own.get(i)).equals(shape(others.get(i))));
    }

    private String familyOfTemplate(String template) {
        if (keys(template) > MOST_KEYS_OF_A_STRAY) {
            return template;
        }
        KeyName stray = Skeleton.toName(template.replace(Skeleton.ID, '0'));
        KeyPattern family = index.findStrictly(stray);
        List<KeyName> parts = family == null ? null : family.capture(stray);
        return parts != null && parts.stream().allMatch(Strays::looksRandom)
                ? requireNonNull(families.get(family))
                : template;
    }

    private long keys(String template) {
        return requireNonNull(keysByTemplate.get(template));
    }

    private String shape(String text) {
        return reader.of(KeyName.ofChars(text));
    }

    private static long legacyBytes(String template) {
        return template.chars().filter(c -> c >= Skeleton.LEGACY).count();
    }

    private static List<String> segments(KeyName part) {
        return List.of(part.chars().split(":", -1));
    }

    private static boolean isBinary(KeyName part) {
        return !Skeleton.isPrintable(part.bytes(), 0, part.length());
    }

    private static boolean isToken(String text) {
        return TOKEN.matcher(text).matches() && !CAMEL_CASE.matcher(text).matches();
    }

    /** An id alone, or a mix with capitals inside it. */
    private static boolean looksRandom(KeyName part) {
        String text = part.chars();
        return text.chars().noneMatch(Character::isLetter)
                || (text.chars().skip(1).anyMatch(Character::isUpperCase)
                        && text.chars().anyMatch(c -> Character.isLowerCase(c) || Character.isDigit(c))
                        && !CAMEL_CASE.matcher(text).matches())
                || (text.indexOf('0') >= 0 && !LOWER_CASE_WORD.matcher(text).find());
    }
}
