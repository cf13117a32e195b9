package dev.rkshard.library;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a library names one kind of key, such as {@code <prefix>queue:<name>}. {@code <name>} is the queue or map,
 * {@code <prefix>} is nothing or a namespace that ends in punctuation, and any other part or {@code *} is any text.
 */
public record KeyLayout(KeyPattern template) {
    private static final String NAME = "name";
    private static final String PREFIX = "prefix";

    /** These two bound the search through a name that is all separators. */
    private static final int MOST_PARTS = 4;

    private static final int MOST_TRIES = 12;

    /** What the keys of one queue or map have in common, with one char for each byte. */
    record Place(String prefix, @Nullable String name) {}

    public static KeyLayout parse(String text) {
        KeyPattern template = KeyPattern.parse(text.strip().replace("*", "<id>"));
        List<String> parts = template.parts().stream()
                .map(part -> part.toLowerCase(Locale.ROOT))
                .toList();
        if (parts.size() > MOST_PARTS
                || Collections.frequency(parts, NAME) > 1
                || Collections.frequency(parts, PREFIX) > 1) {
            throw Failure.usage("A pattern has at most " + MOST_PARTS + " parts, and <name> and <prefix> only once.");
        }
        return new KeyLayout(new KeyPattern(template.literals(), parts));
    }

    /** Whether it has no fixed text, and so fits every key. */
    public boolean isBare() {
        return template.literalLength() == 0;
    }

    public boolean hasName() {
        return template.parts().contains(NAME);
    }

    public boolean hasWildcard() {
        return template.parts().stream().anyMatch(part -> !part.equals(NAME) && !part.equals(PREFIX));
    }

    /** The one key that a layout without a wildcard names there; null if it needs a name and there is none. */
    @Nullable
    KeyName at(Place place) {
        if (hasName() && place.name == null) {
            return null;
        }
        StringBuilder key = new StringBuilder(literal(0));
        for (int i = 0; i < template.parts().size(); i++) {
            key.append(template.parts().get(i).equals(NAME) ? place.name : place.prefix)
                    .append(literal(i + 1));
        }
        return KeyName.ofChars(key.toString());
    }

    boolean endsInPart() {
        return template.literals().get(template.parts().size()).length() == 0;
    }

    boolean endsWith(byte last) {
        byte[] end = template.literals().get(template.parts().size()).bytes();
        return end.length > 0 && end[end.length - 1] == last;
    }

    boolean mayStartWith(byte first) {
        byte[] start = template.literals().get(0).bytes();
        return start.length == 0 || start[0] == first;
    }

    /** A quick test, for every key of a scan, that the fixed text is there. */
    boolean mayFit(byte[] key) {
        List<KeyName> literals = template.literals();
        int last = literals.size() - 1;
        byte[] end = literals.get(last).bytes();
        int limit = key.length - end.length;
        if (!standsAt(end, key, limit) || !standsAt(literals.get(0).bytes(), key, 0)) {
            return false;
        }
        int position = literals.get(0).length();
        for (int i = 1; i < last; i++) {
            byte[] inner = literals.get(i).bytes();
            while (position <= limit && !standsAt(inner, key, position)) {
                position++;
            }
            position += inner.length;
        }
        return last == 0 ? limit == 0 : position <= limit;
    }

    private static boolean standsAt(byte[] text, byte[] key, int offset) {
        return text.length == 0
                || (offset >= 0
                        && offset + text.length <= key.length
                        && key[offset] == text[0]
                        && Arrays.equals(text, 0, text.length, key, offset, offset + text.length));
    }

    /** Every way to read the key by this layout, the shortest prefix and name first. */
    Set<Place> places(KeyName key) {
        if (!mayFit(key.bytes())) {
            return Set.of();
        }
        Set<Place> places = new LinkedHashSet<>();
        read(key.chars(), literal(0).length(), 0, new Place("", null), places);
        return places;
    }

    private void read(String key, int start, int index, Place place, Set<Place> places) {
        if (index == template.parts().size()) {
            places.add(place);
            return;
        }
        String part = template.parts().get(index);
        String next = literal(index + 1);
        boolean isPrefix = part.equals(PREFIX);
        int latest = key.length() - next.length();
        int earliest =
                Math.max(start + (isPrefix ? 0 : 1), index == template.parts().size() - 1 ? latest : 0);
        for (int end = earliest, tries = 0; end <= latest && tries < MOST_TRIES; end++) {
            if (key.startsWith(next, end)
                    && !(isPrefix && end > start && Character.isLetterOrDigit(key.charAt(end - 1)))) {
                tries++;
                String value = key.substring(start, end);
                Place further = new Place(isPrefix ? value : place.prefix, part.equals(NAME) ? value : place.name);
                read(key, end + next.length(), index + 1, further, places);
            }
        }
    }

    private String literal(int index) {
        return template.literals().get(index).chars();
    }
}
