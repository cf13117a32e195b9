package dev.rkshard.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.keys.KeyName;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Redacts sentences that may quote a key: a server's error, a note, the reason for accepting a finding. */
final class Prose {
    /** A quotation, or a word without the punctuation around it. */
    private static final Pattern PIECE =
            Pattern.compile("(?<!\\w)(['\"`]).*?(?:\\1(?!\\w)|$)|[^\\s(](?:\\S*[^\\s.,;:!?)])?");

    private static final Pattern FIGURE =
            Pattern.compile("[\\d.,%-]+[a-zA-Z]{0,3}|[KMGT]iB|\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z");
    private static final Pattern SERVER_ADDRESS =
            Pattern.compile("(?:[\\w-]+(?:\\.[\\w-]+)+|localhost|\\[[\\p{XDigit}:.]+]):\\d{2,5}");
    private static final Pattern SLOT_OR_PORT = Pattern.compile("\\d{1,5}");
    private static final Pattern LIKE_A_NAME = Pattern.compile("[:{}@\\\\\\d]|^['\"`]|\\p{Lower}\\p{Upper}");
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");
    private static final Pattern REDACTED = Pattern.compile(Placeholders.MARK + "[a-z]{5,}");
    private static final int SHORTEST_TELLING_WORD = 3;

    private final Secrets secrets;
    private final Placeholders placeholders;
    private final Set<String> places;
    private final Set<String> hiddenWords;

    /**
     * Knows the secrets that have been given placeholders so far.
     *
     * @param places the names of nodes and files, which stay
     */
    Prose(Secrets secrets, Placeholders placeholders, Set<String> places) {
        this.secrets = secrets;
        this.placeholders = placeholders;
        this.places = places;
        hiddenWords = placeholders.secrets().stream()
                .flatMap(secret -> words(new String(KeyName.ofChars(secret).bytes(), UTF_8)))
                .filter(word -> word.getBytes(UTF_8).length >= SHORTEST_TELLING_WORD)
                .collect(Collectors.toSet());
    }

    /** Text by rkshard or a server, whose bare figures are counts, slots and versions. */
    String message(String text) {
        Predicate<String> telling = word ->
                hiddenWords.contains(word) && !SLOT_OR_PORT.matcher(word).matches();
        Predicate<String> figure = FIGURE.asMatchPredicate().or(SERVER_ADDRESS.asMatchPredicate());
        return redact(text, figure.and(piece -> words(piece).noneMatch(telling)));
    }

    /** Text by a person, where any number may be an id. */
    String reason(String text) {
        return redact(text, piece -> REDACTED.matcher(piece).matches());
    }

    private String redact(String text, Predicate<String> harmless) {
        return PIECE.matcher(text).replaceAll(match -> {
            String piece = match.group();
            boolean suspect = LIKE_A_NAME.matcher(piece).find() || words(piece).anyMatch(this::holdsHiddenWord);
            return Matcher.quoteReplacement(
                    !suspect || places.contains(piece) || harmless.test(piece) ? piece : hide(piece, match.group(1)));
        });
    }

    /** Some scripts put no spaces between words. */
    private boolean holdsHiddenWord(String word) {
        return hiddenWords.contains(word)
                || (word.chars().anyMatch(letter -> letter > 0x7f)
                        && hiddenWords.stream().anyMatch(word::contains));
    }

    private String hide(String piece, @Nullable String quote) {
        return quote == null || piece.length() < 2 || !piece.endsWith(quote)
                ? Names.glob(piece, secrets, placeholders::brief)
                : quote + Names.glob(piece.substring(1, piece.length() - 1), secrets, placeholders::brief) + quote;
    }

    private static Stream<String> words(String text) {
        return WORD.matcher(text.toLowerCase(Locale.ROOT)).results().map(word -> word.group());
    }
}
