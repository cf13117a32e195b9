package dev.rkshard.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.keys.KeyName;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * The words that a redacted name may keep. It is a list of what is allowed, because nothing in the spelling or the
 * counts of {@code acme:cart:<id>} tells a customer's name from a fixed word.
 */
final class Vocabulary {
    private static final Pattern LETTER_OR_VERSION = Pattern.compile("[a-z]|v\\d");
    private static final Pattern CAMEL_HUMP = Pattern.compile("(?<=[a-z]{2})(?=[A-Z][a-z])");
    private static final Pattern ONE_CASE = Pattern.compile("[A-Z]?[a-z\\d]+|[A-Z\\d]+");
    private static final int SHORTEST_HALF = 3;
    private static final int LONGEST_WORD = 64;

    private final Set<String> common;
    private final Set<String> own;

    /** The user's own words are kept whatever they look like. */
    Vocabulary(Collection<String> ownWords) {
        own = ownWords.stream()
                .flatMap(words -> Arrays.stream(words.strip().split("[-_.: ]", -1)))
                .map(word -> KeyName.utf8(word).chars().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        common = Uncheck.get(() -> IOUtils.toString(Vocabulary.class.getResource("words.txt"), UTF_8))
                .lines()
                .filter(line -> !line.startsWith("#"))
                .flatMap(line -> Arrays.stream(line.split(" ", -1)))
                .collect(Collectors.toSet());
    }

    /** The word has one char for each of its bytes. */
    boolean knows(String word) {
        if (word.length() > LONGEST_WORD) {
            return false;
        }
        String lower = word.toLowerCase(Locale.ROOT);
        Predicate<String> isKnown =
                hump -> ONE_CASE.matcher(hump).matches() && isCompound(hump.toLowerCase(Locale.ROOT));
        return own.contains(lower)
                || LETTER_OR_VERSION.matcher(lower).matches()
                || CAMEL_HUMP.splitAsStream(word).allMatch(isKnown);
    }

    private boolean isCompound(String word) {
        return isListed(word)
                || IntStream.rangeClosed(SHORTEST_HALF, word.length() - SHORTEST_HALF)
                        .anyMatch(cut -> common.contains(word.substring(0, cut)) && isListed(word.substring(cut)));
    }

    private boolean isListed(String word) {
        return common.contains(word)
                || own.contains(word)
                || (word.length() > 2
                        && word.endsWith("s")
                        && (common.contains(word.substring(0, word.length() - 1))
                                || common.contains(
                                        word.replaceFirst("ies$", "y").replaceFirst("(?<=s|x|ch|sh)es$", ""))));
    }
}
