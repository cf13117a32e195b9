package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Of the segments that may be {@link LegacyText}, keeps those that recur, and makes ids of the rest. */
final class LegacyWords {
    private static final String ID = String.valueOf(Skeleton.ID);
    private static final String BINARY = String.valueOf(Skeleton.BINARY);

    /** A word with fewer keys is an id if ids are common in its place. */
    private static final int FEW_KEYS = 20;

    /** How many times its keys the ids in its place must have. */
    private static final int OUTNUMBERED = 16;

    /** Where a segment stands: after which text, in a name of how many. */
    private record Place(String before, int segments) {}

    private final Map<Place, Long> binaryKeys = new HashMap<>();

    private LegacyWords() {}

    /** A skeleton cut at its colons, and read one segment after the other. */
    private static final class Row {
        final String skeleton;
        final long keys;
        final String[] segments;
        int index;
        boolean changed;

        /** The text before this segment, and before the previous one. */
        String before = "";

        String beforePrevious = "";

        Row(String skeleton, long keys) {
            this.skeleton = skeleton;
            this.keys = keys;
            segments = skeleton.split(":", -1);
        }

        /** False at the end. */
        boolean advance() {
            beforePrevious = before;
            before = before + segments[index++] + ":";
            return index < segments.length;
        }

        /** Up to the end of the segment's first legacy word, which may name a family whose ids follow a joiner. */
        String head() {
            String segment = segments[index];
            int end = firstLegacy(segment);
            while (end < segment.length() && Skeleton.isWordChar(segment.charAt(end))) {
                end++;
            }
            return before + segment.substring(0, end);
        }

        Place place() {
            return new Place(before, segments.length);
        }

        /** A binary id may hold a colon. This is its place if the segment is such a half of one, or null. */
        @Nullable
        Place placeAsAHalf() {
            return index > 0 && segments[index - 1].equals(BINARY)
                    ? new Place(beforePrevious, segments.length - 1)
                    : index + 1 < segments.length && segments[index + 1].equals(BINARY)
                            ? new Place(before, segments.length - 1)
                            : null;
        }

        /** Binary segments are one id with all that stands between them, unless that is a word that was kept. */
        String joined() {
            List<String> kept = new ArrayList<>();
            int open = -1;
            for (String segment : segments) {
                if (!segment.equals(BINARY)) {
                    open = firstLegacy(segment) < 0 ? open : -1;
                    kept.add(segment);
                } else if (open < 0) {
                    kept.add(ID);
                    open = kept.size();
                } else {
                    kept.subList(open, kept.size()).clear();
                }
            }
            return String.join(":", kept);
        }
    }

    static boolean areIn(Collection<String> skeletons) {
        return skeletons.stream().anyMatch(skeleton -> firstLegacy(skeleton) >= 0);
    }

    /** Maps each skeleton to a more general one, or to itself. */
    static Map<String, String> fold(Map<String, Long> keysBySkeleton) {
        List<Row> all = keysBySkeleton.entrySet().stream()
                .map(row -> new Row(row.getKey(), row.getValue()))
                .toList();
        LegacyWords words = new LegacyWords();
        List<Row> unfinished = new ArrayList<>(areIn(keysBySkeleton.keySet()) ? all : List.of());
        while (!unfinished.isEmpty()) {
            words.foldSegment(unfinished);
            unfinished.removeIf(row -> !row.advance());
        }
        return all.stream()
                .collect(Collectors.toMap(row -> row.skeleton, row -> row.changed ? row.joined() : row.skeleton));
    }

    private void foldSegment(List<Row> rows) {
        Map<String, List<Row>> byHead = new HashMap<>();
        Map<String, Long> idsByPrefix = new HashMap<>();
        for (Row row : rows) {
            String segment = row.segments[row.index];
            if (firstLegacy(segment) >= 0) {
                byHead.computeIfAbsent(row.head(), unused -> new ArrayList<>()).add(row);
            } else if (segment.equals(BINARY) || segment.equals(ID)) {
                binaryKeys.merge(row.place(), segment.equals(BINARY) ? row.keys : 0, Long::sum);
                idsByPrefix.merge(row.before, row.keys, Long::sum);
            }
        }
        byHead.values().stream()
                .filter(alike -> keys(alike) < FEW_KEYS)
                .forEach(alike -> idsByPrefix.merge(alike.get(0).before, keys(alike), Long::sum));
        for (List<Row> alike : byHead.values()) {
            long keys = keys(alike);
            for (Row row : alike) {
                Place asAHalf = row.placeAsAHalf();
                long ids = keys < FEW_KEYS
                        ? requireNonNull(idsByPrefix.get(row.before))
                        : binaryKeys.getOrDefault(asAHalf == null ? row.place() : asAHalf, 0L);
                if (ids >= OUTNUMBERED * keys || (keys < FEW_KEYS && asAHalf != null)) {
                    row.segments[row.index] = BINARY;
                    row.changed = true;
                }
            }
        }
    }

    private static long keys(List<Row> rows) {
        long keys = 0;
        for (Row row : rows) {
            keys += row.keys;
        }
        return keys;
    }

    private static int firstLegacy(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= Skeleton.LEGACY) {
                return i;
            }
        }
        return -1;
    }
}
