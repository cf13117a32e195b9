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
import dev.rkshard.model.survey.Margin;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.TagFamily;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.tally.TagTable.Group;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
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
    private final ShardPatterns shardPatterns;

    private KeyspaceSummary(List<Tally> tallies, TallySettings settings) {
        this.tallies = tallies;
        this.settings = settings;
        shardPatterns = new ShardPatterns(tallies);
        Map<String, PatternTotals> rows = new HashMap<>();
        tallies.forEach(tally ->
                tally.patterns.rows().forEach((row, totals) -> rows.merge(row, totals, PatternTotals::absorb)));
        rows.values().removeIf(totals -> totals.keys() == 0);
        patternsBySkeleton = Templates.learn(PatternTable.keyCounts(rows), row -> requireNonNull(rows.get(row))
                .example());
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
                slots(),
                shardPatterns.named(patternsBySkeleton));
    }

    /** The heaviest patterns, and the worst of those with oversized keys or neglected streams. */
    private List<PatternStats> listedPatterns() {
        boolean ofSample = tallies.stream().anyMatch(Tally::isSample);
        List<PatternStats> all = patternTotals.entrySet().stream()
                .map(row -> row.getValue().stats(row.getKey(), ofSample))
                .sorted(Comparator.comparingLong(PatternStats::weight)
                        .thenComparingLong(row -> requireNonNull(row.keys()))
                        .reversed()
                        .thenComparing(PatternStats::example))
                .toList();
        Stream<PatternStats> oversized =
                all.stream().skip(LISTED_PATTERNS).filter(row -> row.oversizedKeys() > 0 || row.neglect() != null);
        return Stream.concat(all.stream().limit(LISTED_PATTERNS), oversized.limit(LISTED_PATTERNS))
                .toList();
    }

    private List<KeyStats> bigKeys(List<PatternStats> patterns) {
        Map<KeyId, KeyStats> keys = new HashMap<>();
        top(tally -> tally.largest, Tally::bulk)
                .forEach(sample -> keys.put(sample.id(), stats(sample, patternOf(sample.key()))));
        for (PatternStats pattern : patterns) {
            PatternTotals totals = requireNonNull(patternTotals.get(pattern.pattern()));
            Stream.concat(totals.worst().stream(), totals.neglected().stream())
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
        Map<KeyName, Group> groups = new HashMap<>();
        tallies.forEach(tally -> tally.tags.tags().forEach((tag, group) -> groups.merge(tag, group, Group::absorb)));
        Comparator<Group> heaviest = Comparator.comparingLong(
                        (Group group) -> -group.bytes - group.extrapolation().tellingBytes())
                .thenComparingLong(group -> -group.keys);
        List<Map.Entry<KeyName, Group>> ranked = new ArrayList<>(groups.entrySet());
        ranked.sort(Map.Entry.<KeyName, Group>comparingByValue(heaviest).thenComparing(Map.Entry::getKey));
        List<TagStats> tags = new ArrayList<>();
        for (Map.Entry<KeyName, Group> tag : ranked) {
            if (tags.size() < settings.top() || settings.busyTags().contains(tag.getKey())) {
                tags.add(tagStats(tag.getKey(), tag.getValue()));
            }
        }
        return tags;
    }

    private TagStats tagStats(KeyName tag, Group group) {
        Tally home = homeOf(group.slot);
        boolean sized = home.bytes() != null;
        return new TagStats(
                new HashTag(tag),
                group.slot,
                home.shard(),
                group.keys + group.extrapolation().tellingKeys(),
                sized ? group.bytes + group.extrapolation().tellingBytes() : null,
                group.exact && !home.isSample(),
                sized ? group.largestKeyBytes : null,
                group.example,
                patternOf(group.example),
                Rates.UNKNOWN,
                null,
                home.isSample() ? group.extrapolation().margin(group.keys, sized) : Margin.NONE);
    }

    private List<TagFamily> families() {
        Map<KeyPattern, TagFamily> largestByPattern = new LinkedHashMap<>();
        tallies.stream()
                .flatMap(tally -> tally.tags.families().stream())
                .filter(family -> family.keys > 1)
                .sorted(Comparator.comparingLong((Group family) -> -family.keys)
                        .thenComparing(family -> family.example))
                .forEachOrdered(family -> {
                    KeyPattern pattern = patternOf(family.example);
                    if (pattern != null) {
                        String shard = homeOf(family.slot).shard();
                        largestByPattern.putIfAbsent(
                                pattern, new TagFamily(pattern, family.example, family.slot, shard, family.keys));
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
                boolean sized = bytes > 0;
                String shard = homeOf(slot).shard();
                slots.add(new SlotStats(
                        slot, shard, keys, sized ? bytes : null, sized ? largest : null, Rates.UNKNOWN, null));
            }
        }
        return slots;
    }
}
