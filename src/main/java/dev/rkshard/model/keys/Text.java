package dev.rkshard.model.keys;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words in which each {@link Name} keeps its type. Two are equal if they read the same. */
public final class Text {
    public static final Text EMPTY = of();

    /** A name as an argument of a command to paste. */
    private record Argument(Name name) {
        @Override
        public String toString() {
            return ShellWords.quoteName(name.toString());
        }
    }

    /** Words from a file, where nothing tells the names from the rest. */
    private record Saved(String words) {
        @Override
        public String toString() {
            return words;
        }
    }

    private final List<Object> parts;

    private Text(Stream<?> parts) {
        this.parts = parts.map(Object.class::cast).toList();
    }

    /** Each part is a name, a text, or anything else that holds no name. */
    public static Text of(Object... parts) {
        return new Text(Arrays.stream(parts)
                .flatMap(part -> part instanceof Text text
                        ? text.parts.stream()
                        : Stream.of(part instanceof Name ? part : part.toString())));
    }

    public static Text argument(Name name) {
        return new Text(Stream.of(new Argument(name)));
    }

    public static Text saved(String words) {
        return new Text(Stream.of(new Saved(words)));
    }

    public static Text join(String separator, Stream<?> items) {
        return items.map(Text::of).reduce((a, b) -> of(a, separator, b)).orElse(EMPTY);
    }

    public Text plus(Object... more) {
        return of(this, of(more));
    }

    /** Adds the parts only if the condition holds. */
    public Text plusIf(boolean condition, Object... more) {
        return condition ? plus(more) : this;
    }

    /** The name that this consists of, or null. */
    public @Nullable Name name() {
        return parts.size() == 1 && parts.get(0) instanceof Name name ? name : null;
    }

    /** Whether it may hold names that have lost their type. */
    public boolean isSaved() {
        return parts.stream().anyMatch(Saved.class::isInstance);
    }

    public Text withNames(UnaryOperator<Name> change) {
        if (isSaved()) {
            throw new IllegalStateException("The names in saved words cannot be found.");
        }
        return new Text(parts.stream()
                .map(part -> part instanceof Argument argument
                        ? new Argument(change.apply(argument.name))
                        : part instanceof Name name ? change.apply(name) : part));
    }

    @Override
    public String toString() {
        return parts.stream().map(Object::toString).collect(Collectors.joining());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Text && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }
}
