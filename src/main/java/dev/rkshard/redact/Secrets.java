package dev.rkshard.redact;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the bytes of a name that must be hidden. Names come as text with one char for each byte. */
final class Secrets {
    /** Stands for a part of a pattern, or a wildcard. */
    static final char PART = 0x100;

    private static final Pattern SEGMENT = Pattern.compile("[^:{}/|,= \\[\\]()]+");
    private static final Pattern WORD = Pattern.compile("[^-_." + PART + "]+");
    /** What may join the pieces of one secret, as the slashes of a path or of base64 do. */
    private static final Pattern JOINT = Pattern.compile("[-_./|,= ]+");

    private final Vocabulary vocabulary;
    private final Map<String, BitSet> hiddenByShape = new HashMap<>();

    Secrets(Vocabulary vocabulary) {
        this.vocabulary = vocabulary;
    }

    /** In each segment, all from its first unknown word to its last; an e-mail address is hidden whatever its words. */
    BitSet in(String name) {
        BitSet hidden = new BitSet();
        Matcher word = WORD.matcher(name);
        for (Matcher segment = SEGMENT.matcher(name); segment.find(); ) {
            boolean address = segment.group().contains("@") || segment.group().contains("%40");
            int first = -1;
            for (word.region(segment.start(), segment.end()); word.find(); ) {
                if (address || !vocabulary.knows(word.group())) {
                    first = first < 0 ? word.start() : first;
                    hidden.set(first, word.end());
                    first = word.end();
                }
            }
        }
        Matcher joint = JOINT.matcher(name);
        for (int gap = hidden.nextClearBit(Math.max(0, hidden.nextSetBit(0))), next = hidden.nextSetBit(gap);
                next >= 0;
                gap = hidden.nextClearBit(next), next = hidden.nextSetBit(gap)) {
            hidden.set(gap, next, joint.region(gap, next).matches());
        }
        for (int part = name.indexOf(PART); part >= 0; part = name.indexOf(PART, part + 1)) {
            hidden.clear(part);
        }
        return hidden;
    }

    /** All that varies within the key's family, and whatever is hidden of the family's own name. */
    BitSet in(KeyName key, @Nullable KeyPattern family) {
        List<KeyName> values = family == null ? null : family.captureLoosely(key);
        if (family == null || values == null) {
            return in(key.chars());
        }
        String shape = chars(family);
        BitSet hiddenInShape = hiddenByShape.computeIfAbsent(shape, this::in);
        BitSet hidden = new BitSet();
        Iterator<KeyName> value = values.iterator();
        int position = 0;
        for (int i = 0; i < shape.length(); i++) {
            boolean part = shape.charAt(i) == PART;
            int end = position + (part ? value.next().length() : 1);
            hidden.set(position, end, part || hiddenInShape.get(i));
            position = end;
        }
        return hidden;
    }

    static String chars(KeyPattern pattern) {
        return pattern.literals().stream().map(KeyName::chars).collect(Collectors.joining(String.valueOf(PART)));
    }

    /** The name with each run of hidden bytes replaced. */
    static KeyName replace(KeyName name, BitSet hidden, UnaryOperator<String> placeholder) {
        return KeyName.ofChars(replace(name.chars(), hidden, placeholder));
    }

    /** The same for text that may hold a {@link #PART}. */
    static String replace(String name, BitSet hidden, UnaryOperator<String> placeholder) {
        StringBuilder shown = new StringBuilder();
        int end = 0;
        for (int start = hidden.nextSetBit(0); start >= 0; start = hidden.nextSetBit(end)) {
            shown.append(name, end, start);
            end = hidden.nextClearBit(start);
            shown.append(placeholder.apply(name.substring(start, end)));
        }
        return shown.append(name, end, name.length()).toString();
    }
}
