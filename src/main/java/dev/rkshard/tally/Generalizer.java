package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the ids that are spelt like words, from how many different words stand in one position of skeletons that are
 * otherwise alike. It depends only on the counts, not on the order in which keys arrived.
 */
record Generalizer(boolean allKeysSeen) {
    /** An id found here. Unlike {@link Skeleton#ID}, it shows that further rare words in its place are ids too. */
    static final char LEARNED = 0x101;

    /** No schema has this many fixed words in one position. */
    private static final int COUNTLESS = 128;
    /** This many are ids if each has few keys, or if they all go on alike. */
    private static final int MANY = 20;
    /** This many of {@code shard1}, {@code shard2} and so on are numbered; fewer, like {@code l1} and {@code l2}, are names. */
    private static final int NUMBERED = 4;
    /** A word with this many times the keys of the next is a fixed word among ids. */
    private static final int STANDS_OUT = 8;

    private static final String ID_WORD = String.valueOf(Skeleton.ID);
    private static final String BINARY_WORD = String.valueOf(Skeleton.BINARY);
    private static final String LEARNED_WORD = String.valueOf(LEARNED);
    private static final Pattern NUMBERED_WORD =
            Pattern.compile("(?![vV]\\d)([^\\d\\x{100}\\x{101}]+)(?:\\d{1,2}|\\x{100})");

    /** A skeleton cut into words, with the text before each word and after the last. */
    private static final class Shape {
        final String skeleton;
        final long keys;
        final List<String> words = new ArrayList<>();
        final List<String> gaps = new ArrayList<>();

        Shape(String skeleton, long keys) {
            this.skeleton = skeleton;
            this.keys = keys;
            int start = 0;
            boolean inWord = false;
            for (int i = 0; i < skeleton.length(); i++) {
                if (Skeleton.isWordChar(skeleton.charAt(i)) != inWord) {
                    (inWord ? words : gaps).add(skeleton.substring(start, i));
                    start = i;
                    inWord = !inWord;
                }
            }
            (inWord ? words : gaps).add(skeleton.substring(start));
            if (inWord) {
                gaps.add("");
            }
        }

        String join(UnaryOperator<String> word) {
            StringBuilder text = new StringBuilder(gaps.get(0));
            for (int i = 0; i < words.size(); i++) {
                text.append(word.apply(words.get(i))).append(gaps.get(i + 1));
            }
            return text.toString();
        }
    }

    /**
     * Maps each skeleton to a more general one, or to itself.
     *
     * @param allKeysSeen false in the middle of a scan, when a word with few keys may yet get many
     */
    static Map<String, String> generalize(Map<String, Long> keysBySkeleton, boolean allKeysSeen) {
        Map<String, List<Shape>> byStructure = new HashMap<>();
        keysBySkeleton.forEach((skeleton, keys) -> {
            Shape shape = new Shape(skeleton, keys);
            byStructure
                    .computeIfAbsent(shape.join(word -> isId(word) ? word : "w"), unused -> new ArrayList<>())
                    .add(shape);
        });
        Generalizer generalizer = new Generalizer(allKeysSeen);
        Map<String, String> general = new HashMap<>();
        for (List<Shape> alike : byStructure.values()) {
            generalizer.fold(alike, 0);
            alike.forEach(shape -> general.put(shape.skeleton, shape.join(word -> word)));
        }
        return general;
    }

    /** The shapes agree in structure and in every word before this position. */
    private void fold(List<Shape> shapes, int position) {
        if (shapes.size() < 2 || position == shapes.get(0).words.size()) {
            return;
        }
        Map<String, List<Shape>> byWord = byWord(shapes, position);
        if (byWord.size() > 1) {
            if (foldNumbered(byWord, position)) {
                byWord = byWord(shapes, position);
            }
            for (String word : idsAmong(byWord, position)) {
                requireNonNull(byWord.get(word)).forEach(shape -> shape.words.set(position, LEARNED_WORD));
            }
            byWord = byWord(shapes, position);
        }
        byWord.values().forEach(same -> fold(same, position + 1));
    }

    private static boolean isId(String word) {
        return word.equals(ID_WORD) || word.equals(BINARY_WORD);
    }

    private static Map<String, List<Shape>> byWord(List<Shape> shapes, int position) {
        return shapes.stream().collect(Collectors.groupingBy(shape -> shape.words.get(position)));
    }

    private static boolean foldNumbered(Map<String, List<Shape>> byWord, int position) {
        Map<String, List<String>> byStem = new HashMap<>();
        for (String word : byWord.keySet()) {
            char last = word.charAt(word.length() - 1);
            Matcher numbered = last == Skeleton.ID || Character.isDigit(last) ? NUMBERED_WORD.matcher(word) : null;
            if (numbered != null && numbered.matches()) {
                byStem.computeIfAbsent(numbered.group(1) + Skeleton.ID, unused -> new ArrayList<>())
                        .add(word);
            }
        }
        byStem.entrySet().removeIf(stem -> stem.getValue().size() < NUMBERED && !byWord.containsKey(stem.getKey()));
        byStem.forEach((folded, words) -> words.forEach(
                word -> requireNonNull(byWord.get(word)).forEach(shape -> shape.words.set(position, folded))));
        return !byStem.isEmpty();
    }

    private Collection<String> idsAmong(Map<String, List<Shape>> byWord, int position) {
        Shape any = byWord.values().iterator().next().get(0);
        String before = any.gaps.get(position);
        // A whole hash tag names an entity, such as a queue, and what follows = is a value, however few there are.
        if (byWord.size() > 1
                && position > 0
                && (before.endsWith("=")
                        || (before.endsWith("{") && any.gaps.get(position + 1).startsWith("}")))
                && byWord.keySet().stream().noneMatch(word -> word.contains(ID_WORD))) {
            return byWord.keySet();
        }
        Map<String, Long> keys = new HashMap<>();
        byWord.forEach((word, shapes) ->
                keys.put(word, shapes.stream().mapToLong(shape -> shape.keys).sum()));
        boolean countless = keys.remove(LEARNED_WORD) != null || keys.size() >= COUNTLESS;
        long[] counts =
                keys.values().stream().mapToLong(Long::longValue).sorted().toArray();
        if (countless) {
            return withAtMost(keys, belowFirstLeap(counts));
        }
        if (!allKeysSeen || counts.length < MANY) {
            return List.of();
        }
        Collection<String> goingOnAlike = followedBySameWord(byWord, position);
        if (goingOnAlike.size() >= MANY) {
            return goingOnAlike;
        }
        long median = counts[counts.length / 2];
        return median <= counts.length ? withAtMost(keys, Math.max(counts.length, STANDS_OUT * median)) : List.of();
    }

    /** The popularity of ids falls off smoothly, however skewed it is; a fixed word among them is a leap above. */
    private static long belowFirstLeap(long[] ascending) {
        long most = ascending.length >= MANY ? ascending[ascending.length / 2] : 1;
        for (long count : ascending) {
            if (count >= STANDS_OUT * Math.max(1, most)) {
                break;
            }
            most = Math.max(most, count);
        }
        return most;
    }

    private static List<String> withAtMost(Map<String, Long> keys, long most) {
        return keys.entrySet().stream()
                .filter(word -> word.getValue() <= most)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The words that are followed by a fixed word which follows many others too, as tenants are by "user". */
    private static Collection<String> followedBySameWord(Map<String, List<Shape>> byWord, int position) {
        Map<String, Set<String>> byNext = new HashMap<>();
        byWord.forEach((word, shapes) -> shapes.stream()
                .filter(shape -> position + 1 < shape.words.size()
                        && !isId(shape.words.get(position + 1))
                        && !shape.words.get(position + 1).equals(LEARNED_WORD))
                .forEach(shape -> byNext.computeIfAbsent(shape.words.get(position + 1), unused -> new HashSet<>())
                        .add(word)));
        List<Set<String>> shared =
                byNext.values().stream().filter(words -> words.size() >= MANY).toList();
        // Families too can share one such word, as user:id and order:id do, but seldom this many of them.
        return shared.size() == 1 && shared.get(0).size() < 2 * MANY
                ? List.of()
                : shared.stream().flatMap(Set::stream).collect(Collectors.toSet());
    }
}
