package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.TagFamily;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Rates;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges the shards' tallies into a {@link Keyspace}. It uses them up. */
public final class KeyspaceSummary {
    private static final int LISTED_PATTERNS = 200;
    private final List<Tally> tallies;
    private final TallySettings settings;
    private final Skeleton skeleton = new Skeleton();
    private final Map<String, KeyPattern> patternsBySkeleton;
    private final Map<KeyPattern, PatternTotals> patternTotals;
    private final PatternIndex index;

    private KeyspaceSummary(List<Tally> tallies, TallySettings settings) {
        this.tallies = tallies;
        this.settings = settings;
        Map<String, PatternTotals> rows = new HashMap<>();
        tallies.forEach(tally ->
                tally.patterns.rows().forEach((row, totals) -> rows.merge(row, totals, PatternTotals::absorb)));
        rows.values().removeIf(totals -> totals.keys() == 0);
        patternsBySkeleton = Templates.learn(PatternTable.keyCounts(rows));
        patternTotals = PatternTable.regroup(rows, patternsBySkeleton);
        index = new PatternIndex(patternTotals.keySet());
    }

    public static Keyspace of(List<Tally> tallies, TallySettings settings) {
        return new KeyspaceSummary(tallies, settings).keyspace();
    }

    private Keyspace keyspace() {
        List<PatternStats> patterns = listedPatterns();
        return new Keyspace(
                bigKeys(patterns),
                mostUsedKeys(),
                tags(),
                patterns,
                patternTotals.size() - patterns.size(),
                families(),
                budgets(),
                slots());
    }

    /** The heaviest patterns, and the worst of those with oversized keys. */
    private List<PatternStats> listedPatterns() {
        List<PatternStats> all = patternTotals.entrySet().stream()
                .map(row -> row.getValue().stats(row.getKey()))
                .sorted(Comparator.comparingLong(PatternStats::weight)
                        .thenComparingLong(row -> requireNonNull(row.keys()))
                        .reversed()
                        .thenComparing(PatternStats::example))
                .toList();
        return Stream.concat(
                        all.stream().limit(LISTED_PATTERNS),
                        all.stream()
                                .skip(LISTED_PATTERNS)
                                .filter(row -> row.oversizedKeys() > 0)
                                .limit(LISTED_PATTERNS))
                .toList();
    }

    private List<KeyStats> bigKeys(List<PatternStats> patterns) {
        Map<KeyId, KeyStats> keys = new HashMap<>();
        top(tally -> tally.largest, Tally::bulk)
                .forEach(sample -> keys.put(sample.id(), stats(sample, patternOf(sample.key()))));
        for (PatternStats pattern : patterns) {
            requireNonNull(patternTotals.get(pattern.pattern()))
                    .worst()
                    .forEach(sample -> keys.put(sample.id(), stats(sample, pattern.pattern())));
        }
        return keys.values().stream()
                .sorted(Comparator.comparingLong((KeyStats key) -> key.size().weight())
                        .thenComparingLong(key -> requireNonNullElse(key.size().elements(), 0L))
                        .reversed()
                        .thenComparing(KeyStats::id))
                .toList();
    }

    private List<KeyStats> mostUsedKeys() {
        return top(tally -> tally.mostUsed, KeySample::lfu).stream()
                .map(sample -> stats(sample, patternOf(sample.key())))
                .toList();
    }

    private List<KeySample> top(Function<Tally, TopKeys> list, ToDoubleFunction<KeySample> score) {
        TopKeys top = new TopKeys(settings.top(), score);
        tallies.forEach(tally -> list.apply(tally).sorted().forEach(top::offer));
        return top.sorted();
    }

    private KeyStats stats(KeySample sample, @Nullable KeyPattern pattern) {
        Tally home = homeOf(sample.slot());
        return KeyStats.of(
                sample.with(home.refined.getOrDefault(sample.id(), sample.size())), home.shard(), pattern, true);
    }

    /** The shard with most of the slot's keys; only a slot in migration has them on two. */
    private Tally homeOf(int slot) {
        Tally home = tallies.get(0);
        for (Tally tally : tallies) {
            home = tally.keysIn(slot) > home.keysIn(slot) ? tally : home;
        }
        return home;
    }

    private @Nullable KeyPattern patternOf(KeyName key) {
        KeyPattern pattern = patternsBySkeleton.get(skeleton.of(key));
        return pattern != null ? pattern : index.find(key);
    }

    private List<TagStats> tags() {
        Map<KeyName, List<TagTable.Group>> parts = new HashMap<>();
        tallies.forEach(tally -> tally.tags.tags().forEach((tag, group) -> parts.computeIfAbsent(
                        tag, unused -> new ArrayList<>(1))
                .add(group)));
        List<Map.Entry<KeyName, List<TagTable.Group>>> ranked = parts.entrySet().stream()
                .sorted(Comparator.comparingLong((Map.Entry<KeyName, List<TagTable.Group>> tag) ->
                                -sum(tag.getValue(), group -> group.bytes))
                        .thenComparingLong(tag -> -sum(tag.getValue(), group -> group.keys))
                        .thenComparing(Map.Entry::getKey))
                .toList();
        return Stream.concat(
                        ranked.stream().limit(settings.top()),
                        ranked.stream().skip(settings.top()).filter(tag -> settings.busyTags()
                                .contains(tag.getKey())))
                .map(tag -> tagStats(tag.getKey(), tag.getValue()))
                .toList();
    }

    private TagStats tagStats(KeyName tag, List<TagTable.Group> parts) {
        TagTable.Group first = parts.get(0);
        Tally home = homeOf(first.slot);
        boolean sized = home.bytes() != null;
        return new TagStats(
                new HashTag(tag),
                first.slot,
                home.shard(),
                sum(parts, group -> group.keys),
                sized ? sum(parts, group -> group.bytes) : null,
                parts.stream().allMatch(group -> group.exact),
                sized
                        ? parts.stream()
                                .mapToLong(group -> group.largestKeyBytes)
                                .max()
                                .orElseThrow()
                        : null,
                first.example,
                patternOf(first.example),
                Rates.UNKNOWN,
                null);
    }

    private static long sum(List<TagTable.Group> parts, ToLongFunction<TagTable.Group> figure) {
        long sum = 0;
        for (TagTable.Group part : parts) {
            sum += figure.applyAsLong(part);
        }
        return sum;
    }

    private List<TagFamily> families() {
        Map<KeyPattern, TagFamily> largestByPattern = new LinkedHashMap<>();
        tallies.stream()
                .flatMap(tally -> tally.tags.families().stream())
                .filter(family -> family.keys > 1)
                .sorted(Comparator.comparingLong((TagTable.Group family) -> -family.keys)
                        .thenComparing(family -> family.example))
                .forEachOrdered(family -> {
                    KeyPattern pattern = patternOf(family.example);
                    if (pattern != null) {
                        largestByPattern.putIfAbsent(
                                pattern,
                                new TagFamily(
                                        pattern,
                                        family.example,
                                        family.slot,
                                        homeOf(family.slot).shard(),
                                        family.keys));
                    }
                });
        return largestByPattern.values().stream().limit(settings.top()).toList();
    }

    private List<Budget.Usage> budgets() {
        List<Budget.Usage> usages = new ArrayList<>();
        for (int i = 0; i < settings.budgets().size(); i++) {
            BudgetTally total = new BudgetTally(settings.budgets().get(i));
            for (Tally tally : tallies) {
                total.absorb(tally.budgets.get(i));
            }
            usages.add(total.usage());
        }
        return usages;
    }

    private List<SlotStats> slots() {
        List<SlotStats> slots = new ArrayList<>();
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            long keys = 0;
            long bytes = 0;
            long largest = 0;
            for (Tally tally : tallies) {
                keys += tally.keysIn(slot);
                bytes += tally.slots.bytes(slot);
                largest = Math.max(largest, tally.slots.largestKeyBytes(slot));
            }
            if (keys > 0) {
                // A sized key always takes some memory, so 0 means that none was sized.
                slots.add(new SlotStats(
                        slot,
                        homeOf(slot).shard(),
                        keys,
                        bytes > 0 ? bytes : null,
                        bytes > 0 ? largest : null,
                        Rates.UNKNOWN,
                        null));
            }
        }
        return slots;
    }
}
