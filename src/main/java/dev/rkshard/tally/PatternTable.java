package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Totals by skeleton, in bounded memory. When it fills up, rare words are folded into ids. No rule is carried forward,
 * so a large family that arrives late still gets a row of its own.
 */
final class PatternTable {
    private final Skeleton skeleton = new Skeleton();
    private final int capacity;
    // Open addressing, so that a known skeleton is found without allocating.
    private final char[] @Nullable [] skeletons;
    private final @Nullable PatternTotals[] totals;
    private int size;

    /** The capacity must be a power of two. */
    PatternTable(int capacity) {
        this.capacity = capacity;
        skeletons = new char[capacity * 2][];
        totals = new PatternTotals[capacity * 2];
    }

    PatternTotals totalsOf(KeyName key) {
        if (size >= capacity) {
            compact();
        }
        skeleton.read(key.bytes());
        int index = home(skeleton.hash());
        while (skeletons[index] != null) {
            if (skeleton.equalsChars(skeletons[index])) {
                return requireNonNull(totals[index]);
            }
            index = (index + 1) & (skeletons.length - 1);
        }
        PatternTotals fresh = new PatternTotals(key);
        put(skeleton.toString(), fresh);
        return fresh;
    }

    /** Saves a second pass over most names. */
    boolean lastKeyMayHaveTag() {
        return skeleton.mayHaveTag();
    }

    Map<String, PatternTotals> rows() {
        Map<String, PatternTotals> rows = new HashMap<>();
        for (int i = 0; i < skeletons.length; i++) {
            if (totals[i] != null) {
                rows.put(new String(skeletons[i]), totals[i]);
            }
        }
        return rows;
    }

    static Map<String, Long> keyCounts(Map<String, PatternTotals> rows) {
        return rows.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, row -> row.getValue()
                .keys()));
    }

    static <K> Map<K, PatternTotals> regroup(Map<String, PatternTotals> rows, Map<String, K> groups) {
        Map<K, PatternTotals> merged = new HashMap<>();
        rows.forEach((skeleton, row) -> merged.merge(requireNonNull(groups.get(skeleton)), row, PatternTotals::absorb));
        return merged;
    }

    /** Frees half the table, by the gentlest means that will do. */
    private void compact() {
        Map<String, PatternTotals> rows = rows();
        if (LegacyWords.areIn(rows.keySet())) {
            rows = regroup(rows, LegacyWords.fold(keyCounts(rows)));
        }
        for (int attempt = 0; rows.size() > capacity / 2; attempt++) {
            rows = regroup(
                    rows,
                    attempt < 2 ? Generalizer.generalize(keyCounts(rows), attempt == 1) : cutRarest(rows, 4 - attempt));
        }
        Arrays.fill(skeletons, null);
        Arrays.fill(totals, null);
        size = 0;
        rows.forEach(this::put);
    }

    /** Cuts all but the commonest skeletons after their first words. */
    private Map<String, String> cutRarest(Map<String, PatternTotals> rows, int words) {
        Map<String, String> shorter = new HashMap<>();
        rows.entrySet().stream()
                .sorted(Comparator.comparingLong(row -> -row.getValue().keys()))
                .map(Map.Entry::getKey)
                .forEachOrdered(row -> shorter.put(row, shorter.size() < capacity / 4 ? row : cut(row, words)));
        return shorter;
    }

    private static String cut(String skeleton, int words) {
        int end = 0;
        for (int kept = 0; kept < words && end < skeleton.length(); end++) {
            if (end > 0
                    && Skeleton.isWordChar(skeleton.charAt(end - 1))
                    && !Skeleton.isWordChar(skeleton.charAt(end))) {
                kept++;
            }
        }
        return end == skeleton.length() && words > 0 ? skeleton : skeleton.substring(0, end) + Skeleton.ID;
    }

    private void put(String row, PatternTotals rowTotals) {
        int index = home(row.hashCode());
        while (skeletons[index] != null) {
            index = (index + 1) & (skeletons.length - 1);
        }
        skeletons[index] = row.toCharArray();
        totals[index] = rowTotals;
        size++;
    }

    private int home(int hash) {
        return ((hash * 0x9E3779B9) >>> 12) & (skeletons.length - 1);
    }
}
