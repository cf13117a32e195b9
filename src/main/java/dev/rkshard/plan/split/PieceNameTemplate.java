package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Slots;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The names of a key's pieces and of its companions' pieces: a pattern with the parts {@code <n>} and {@code <salt>}. */
record PieceNameTemplate(KeyPattern pattern) {
    private static final String NUMBER = "n";
    private static final String SALT = "salt";

    /** {@code cart:1} gives {@code {cart:1:<n><salt>}:item}. A key's own tag is extended, since a second one would be ignored. */
    static PieceNameTemplate defaultFor(KeyName key) {
        String name = key.chars();
        int open = name.indexOf('{');
        int close = Slots.tagEnd(key.bytes(), open);
        String before = close < 0 ? "{" + name.replaceAll("[{}]", "_") : name.substring(0, close);
        String after = close < 0 ? "}:item" : name.substring(close);
        List<KeyName> literals =
                Stream.of(before + ":", "", after).map(KeyName::ofChars).toList();
        return new PieceNameTemplate(new KeyPattern(literals, List.of(NUMBER, SALT)));
    }

    static PieceNameTemplate given(KeyPattern pattern, int shards, boolean companions) {
        for (String part : pattern.parts()) {
            if (!part.equals(NUMBER) && !part.equals(SALT)) {
                throw Failure.usage("--name knows <n> and <salt>, but not <" + part + ">.");
            }
        }
        PieceNameTemplate template = new PieceNameTemplate(pattern);
        KeyName first = template.name(0, "");
        if (shards > 1 && hashed(first).equals(hashed(template.name(1, "")))) {
            throw Failure.usage("--name needs <n> inside its first {tag}, or every piece lands in one slot.");
        }
        if (template.isSalted() && hashed(first).equals(hashed(template.name(0, ":a")))) {
            throw Failure.usage("--name needs <salt> inside its first {tag}: nothing else is hashed.");
        }
        if (companions && first.tag() == null) {
            throw Failure.usage("--name needs a {tag} for the companion keys to share.");
        }
        return template;
    }

    private static KeyName hashed(KeyName name) {
        return requireNonNullElse(name.tag(), name);
    }

    /** Goes by how the hashed part begins, which pieces and their companions share. */
    Predicate<KeyName> possibleNames() {
        String one = hashed(name(0, "")).chars();
        int differs =
                Arrays.mismatch(one.toCharArray(), hashed(name(1, ":a")).chars().toCharArray());
        String start = differs < 0 ? one : one.substring(0, differs);
        return name -> hashed(name).chars().startsWith(start);
    }

    boolean isSalted() {
        return pattern.parts().contains(SALT);
    }

    KeyName name(int number, String salt) {
        return KeyName.ofChars(fill(Integer.toString(number), salt, KeyName::chars));
    }

    /** The template with its salt filled in. */
    KeyPattern withSalt(String salt) {
        return KeyPattern.parse(
                fill("<" + NUMBER + ">", salt, text -> new KeyPattern(List.of(text), List.of()).toString()));
    }

    private String fill(String number, String salt, Function<KeyName, String> literal) {
        StringBuilder text = new StringBuilder(literal.apply(pattern.literals().get(0)));
        for (int i = 0; i < pattern.parts().size(); i++) {
            text.append(pattern.parts().get(i).equals(NUMBER) ? number : salt)
                    .append(literal.apply(pattern.literals().get(i + 1)));
        }
        return text.toString();
    }

    /**
     * For each companion, the name that goes with a piece's name. {@code cart:1:recent} beside {@code cart:1} becomes
     * {@code {tag}:recent}; where short names would clash, each keeps its whole name after the tag.
     */
    List<UnaryOperator<KeyName>> companionNames(KeyName key, List<KeyName> companions) {
        List<UnaryOperator<KeyName>> brief =
                companions.stream().map(companion -> briefName(key, companion)).toList();
        KeyName piece = name(0, "");
        long distinct = Stream.concat(Stream.of(piece), brief.stream().map(namer -> namer.apply(piece)))
                .distinct()
                .count();
        return distinct == companions.size() + 1
                ? brief
                : companions.stream()
                        .map(companion -> aroundTag("{", "}:with:" + companion.chars()))
                        .toList();
    }

    private static UnaryOperator<KeyName> briefName(KeyName key, KeyName companion) {
        String name = companion.chars();
        int open = name.indexOf('{');
        int close = Slots.tagEnd(companion.bytes(), open);
        if (close >= 0) {
            return aroundTag(name.substring(0, open + 1), name.substring(close));
        }
        int shared = Arrays.mismatch((key.chars() + ":").toCharArray(), name.toCharArray());
        return aroundTag("{", "}:" + name.substring(name.lastIndexOf(':', shared - 1) + 1));
    }

    private static UnaryOperator<KeyName> aroundTag(String before, String after) {
        return piece -> KeyName.ofChars(before + requireNonNull(piece.tag()).chars() + after);
    }
}
