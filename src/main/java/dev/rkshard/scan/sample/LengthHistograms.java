package dev.rkshard.scan.sample;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.redis.ServerInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many keys of each type have which length, by powers of two, as Redis keeps it from 8.0 on. */
final class LengthHistograms {
    private static final Pattern FIELD =
            Pattern.compile("db\\d+_distrib_(string|list|set|zset|hash)e?s_(?:sizes|items)");
    private static final Pattern BUCKET = Pattern.compile("(\\d{1,4})([KMGTP]?)=(\\d{1,15})");

    /** By type, the keys from each length up to twice that; the longest first. */
    private final Map<KeyType, NavigableMap<Long, Long>> buckets = new LinkedHashMap<>();

    /** Streams and modules' values have no histogram. */
    private final boolean hasEveryKey;

    LengthHistograms(ServerInfo info) {
        new TreeMap<>(info.fields()).forEach((name, value) -> {
            Matcher field = FIELD.matcher(name);
            if (field.matches()) {
                BUCKET.matcher(value).results().forEach(bucket -> buckets.computeIfAbsent(
                                new KeyType(field.group(1)), unused -> new TreeMap<>(Comparator.reverseOrder()))
                        .merge(length(bucket.group(1), bucket.group(2)), Long.parseLong(bucket.group(3)), Long::sum));
            }
        });
        long keys = buckets.values().stream()
                .flatMap(lengths -> lengths.values().stream())
                .mapToLong(Long::longValue)
                .sum();
        hasEveryKey = keys > 0 && keys == info.keys();
        // Histograms with keys that the node does not have have lost count.
        if (keys > info.keys()) {
            buckets.clear();
        }
    }

    private static long length(String digits, String unit) {
        return Long.parseLong(digits) << (unit.isEmpty() ? 0 : 10 * (1 + "KMGTP".indexOf(unit)));
    }

    /** The keys that are surely over a length limit, and cannot be among those that were found. */
    List<SampleStats.UnseenKeys> unseen(Limits limits, List<KeySize> found) {
        List<SampleStats.UnseenKeys> unseen = new ArrayList<>();
        buckets.forEach((type, lengths) -> {
            long keys = 0;
            long missing = 0;
            long longest = 0;
            for (Map.Entry<Long, Long> bucket : lengths.entrySet()) {
                long least = bucket.getKey();
                if (least > limits.maxElements(type)) {
                    keys += bucket.getValue();
                    long mayBeThese = found.stream()
                            .filter(size -> type.equals(size.type()))
                            .filter(size -> requireNonNullElse(size.elements(), size.weight()) >= least)
                            .count();
                    missing = Math.max(missing, keys - mayBeThese);
                    longest = longest == 0 && missing > 0 ? least : longest;
                }
            }
            if (missing > 0) {
                unseen.add(new SampleStats.UnseenKeys(type, missing, longest));
            }
        });
        return unseen;
    }

    /** Whether they prove that no key is over any limit, if no slot has more bytes than this. */
    boolean ruleOutBigKeys(Limits limits, double mostSlotBytes) {
        double mostBytes = limits.get(Limit.MAX_KEY_BYTES);
        return hasEveryKey
                && buckets.entrySet().stream().allMatch(type -> {
                    long longest = 2 * type.getValue().firstKey() - 1;
                    // A string may hold as much again in spare room. A collection's length says nothing of its bytes.
                    boolean light = mostSlotBytes <= mostBytes
                            || (type.getKey().equals(KeyType.STRING) && 2.0 * longest <= mostBytes);
                    return light && longest <= limits.maxElements(type.getKey());
                });
    }
}
