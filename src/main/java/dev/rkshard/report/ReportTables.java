package dev.rkshard.report;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Margin;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of a report. A figure after {@code ~} is an estimate. */
public final class ReportTables {
    private static final int BAR_CELLS = 10;

    private ReportTables() {}

    public static Table shards(List<ShardStats> shards) {
        double mostBytes = shards.stream().mapToLong(ShardStats::weight).max().orElse(0);
        double mostRequests = shards.stream()
                .mapToDouble(shard -> shard.rates().weight())
                .max()
                .orElse(0);
        Table table = new Table("Shard", ">Keys", ">Bytes", "", ">Req/s", "", ">CPU", ">Memory");
        shards.forEach(shard -> table.row(
                shard.shard() + (shard.status().isCovered() ? "" : " " + shard.status()),
                Units.count(shard.keys()),
                sum(shard),
                Table.bar(shard.bytes(), mostBytes, BAR_CELLS),
                Units.rate(shard.rates().opsPerSec()),
                Table.bar(shard.rates().opsPerSec(), mostRequests, BAR_CELLS),
                Units.percent(shard.cpuShare()),
                Units.bytes(shard.server().usedMemory())
                        + (shard.memoryShare() == null ? "" : " " + Units.percent(shard.memoryShare()))));
        return table;
    }

    /** A sum of sizes, marked if any of them may be an estimate. Only a shard knows how much of it is one. */
    public static String sum(@Nullable Long bytes, @Nullable Long estimatedBytes) {
        return (bytes == null || (estimatedBytes != null && estimatedBytes == 0) ? "" : "~") + Units.bytes(bytes);
    }

    public static String sum(ShardStats shard) {
        return sum(shard.bytes(), shard.coverage().estimatedBytes());
    }

    /** The same for a part of the named shard. */
    public static String sum(@Nullable Long bytes, Survey survey, String shard) {
        ShardStats whole = survey.shard(shard);
        return sum(bytes, whole == null ? null : whole.coverage().estimatedBytes());
    }

    public static Table load(List<ShardStats> shards) {
        Table table = new Table(
                "Shard",
                ">CPU",
                ">Req/s",
                ">In/s",
                ">Out/s",
                ">us/cmd",
                ">Slow",
                ">Rejected/s",
                ">Errors/s",
                ">Evicted/s");
        for (ShardStats shard : shards) {
            NodeLoad load = shard.load();
            if (load != null) {
                table.row(
                        shard.shard(),
                        Units.percent(shard.cpuShare()),
                        Units.rate(shard.rates().opsPerSec()),
                        Units.bytes(load.inputBytesPerSec()),
                        Units.bytes(load.outputBytesPerSec()),
                        Units.rate(load.microsPerCommand()),
                        Units.count(shard.rates().slowCommands()),
                        Units.rate(load.rejectedPerSec()),
                        Units.rate(load.errorsPerSec()),
                        Units.rate(load.evictionsPerSec()));
            }
        }
        return table;
    }

    public static Table bigKeys(List<KeyStats> keys) {
        Table table = new Table("Key", "Type", ">Bytes", ">Length", ">Req/s", ">Slot", "Shard", ">Split");
        keys.forEach(key -> table.row(
                name(key),
                key.size().type(),
                bytes(key.size()),
                Units.count(key.size().elements()),
                estimate(key.rates().opsPerSec()),
                key.slot(),
                key.shard(),
                Objects.toString(key.figures().count(Figure.SUGGESTED_SHARDS), "")));
        return table;
    }

    /** The costliest first, and else the one with the most requests. */
    public static Table hotKeys(List<KeyStats> keys) {
        boolean rated = keys.stream().anyMatch(key -> key.rates().weight() > 0 || Ranking.cpu(key.rates()) > 0);
        Table table = rated
                ? new Table("Key", ">CPU", ">Req/s", ">Error", ">Peak", ">Writes", ">Bytes", ">Slot", "Shard")
                : new Table("Key", ">LFU counter", "Type", ">Bytes", ">Slot", "Shard");
        List<KeyStats> byRequests = Ranking.by(keys, key -> key.rates().weight());
        for (KeyStats key : Ranking.by(byRequests, row -> Math.rint(Ranking.cpu(row.rates())))) {
            Rates rates = key.rates();
            Double peak = Ranking.peak(rates, key.figures());
            String bytes = Boolean.FALSE.equals(key.exists()) ? "absent" : bytes(key.size());
            if (rated) {
                table.row(
                        name(key),
                        CpuTables.charged(rates.cpuPercent()),
                        rates.weight() == 0 && key.lfu() != null ? "LFU " + key.lfu() : estimate(rates.opsPerSec()),
                        rates.opsError() == null ? null : "±" + Units.rate(rates.opsError()),
                        peak == null ? "" : estimate(peak),
                        rates.writesPerSec() == null ? null : Units.percent(rates.writesPerSec() / rates.weight()),
                        bytes,
                        key.slot(),
                        key.shard());
            } else {
                table.row(name(key), key.lfu(), key.size().type(), bytes, key.slot(), key.shard());
            }
        }
        return table.withoutEmpty("CPU", "Peak");
    }

    public static Table slots(Survey survey, List<SlotStats> slots) {
        Table table =
                new Table(">Slot", "Shard", ">Keys", ">Bytes", ">Largest key", ">CPU", ">Req/s", ">Written/s", ">Slow");
        slots.forEach(slot -> table.row(
                slot.slot(),
                slot.shard(),
                Units.count(slot.keys()),
                sum(slot.bytes(), survey, slot.shard()),
                sum(slot.largestKeyBytes(), survey, slot.shard()),
                CpuTables.charged(slot.rates().cpuPercent()),
                estimate(slot.rates().opsPerSec()),
                Units.bytes(slot.rates().writeBytesPerSec()),
                Units.count(slot.rates().slowCommands())));
        return table.withoutEmpty("CPU");
    }

    public static Table tags(Survey survey, List<TagStats> tags) {
        Table table = new Table("Tag", ">Keys", ">Bytes", ">Error", ">CPU", ">Req/s", ">Slot", "Shard");
        for (TagStats tag : tags) {
            String atLeast = tag.exact() || tag.keys() == null ? "" : "≥";
            table.row(
                    "{" + tag.tag() + "}",
                    mark(tag.margin(), tag.keys(), atLeast) + Units.count(tag.keys()),
                    bytes(
                            tag.margin(),
                            tag.keys(),
                            tag.bytes(),
                            (tag.bytes() == null ? "" : atLeast) + sum(tag.bytes(), survey, tag.shard())),
                    error(tag.margin()),
                    CpuTables.charged(tag.rates().cpuPercent()),
                    estimate(tag.rates().opsPerSec()),
                    tag.slot(),
                    tag.shard());
        }
        return table.withoutEmpty("CPU", "Error");
    }

    public static Table patterns(Survey survey, List<PatternStats> patterns) {
        Long estimated = survey.totals().estimatedBytes();
        Table table = new Table("Pattern", ">Keys", ">Bytes", ">Error", "Types", ">No TTL", ">CPU", ">Req/s", ">Cold");
        patterns.forEach(pattern -> table.row(
                pattern.pattern(),
                mark(pattern.margin(), pattern.keys(), "") + Units.count(pattern.keys()),
                bytes(pattern.margin(), pattern.keys(), pattern.bytes(), sum(pattern.bytes(), estimated)),
                error(pattern.margin()),
                types(pattern),
                noTtl(pattern),
                CpuTables.charged(pattern.rates().cpuPercent()),
                estimate(pattern.rates().opsPerSec()),
                sum(pattern.coldBytes(), estimated)));
        return table.withoutEmpty("CPU", "Cold", "Error");
    }

    /** What comes before a figure of a sample, or else {@code usual}. */
    private static String mark(Margin margin, @Nullable Long keys, String usual) {
        return margin.isScaled(keys) ? "~" : margin.isLowerBound(keys) ? "≥" : usual;
    }

    private static String bytes(Margin margin, @Nullable Long keys, @Nullable Long bytes, String usual) {
        return margin.sampledKeys() == null || bytes == null ? usual : mark(margin, keys, "") + Units.bytes(bytes);
    }

    private static @Nullable String error(Margin margin) {
        return margin.bytesError() == null ? null : "±" + Units.bytes(margin.bytesError());
    }

    public static <T> List<T> first(List<T> items, int count) {
        return items.subList(0, Math.min(count, items.size()));
    }

    public static List<SlotStats> topSlots(Keyspace keyspace, int each) {
        return heaviestAndBusiest(keyspace.slots(), SlotStats::weight, SlotStats::rates, each);
    }

    public static List<TagStats> topTags(Keyspace keyspace, int each) {
        return heaviestAndBusiest(keyspace.tags(), TagStats::weight, TagStats::rates, each);
    }

    public static List<PatternStats> topPatterns(Keyspace keyspace, int each) {
        return heaviestAndBusiest(keyspace.patterns(), PatternStats::weight, PatternStats::rates, each);
    }

    /** The first few by bytes, then those of the first few by CPU and by requests that are not among them. */
    private static <T> List<T> heaviestAndBusiest(
            List<T> items, ToDoubleFunction<T> bytes, Function<T, Rates> rates, int each) {
        // Where no size is known, the busiest come first.
        List<T> heavy = Ranking.by(Ranking.by(items, item -> rates.apply(item).weight()), bytes);
        return Stream.of(heavy, Ranking.costly(items, rates), Ranking.busy(items, rates))
                .flatMap(ranked -> ranked.stream().limit(each))
                .distinct()
                .toList();
    }

    /** As a share of its bytes. Without sizes, and in a report of an earlier release, only that of its keys is known. */
    private static String noTtl(PatternStats pattern) {
        if (pattern.noTtlShare() == null) {
            return Units.UNKNOWN;
        }
        return (pattern.sampled() ? "~" : "")
                + (pattern.noTtlBytes() == null
                        ? Units.percent(pattern.noTtlShare()) + " of keys"
                        : Units.percent((double) pattern.noTtlBytes() / pattern.weight()));
    }

    private static String types(PatternStats pattern) {
        return pattern.types().isEmpty()
                ? Units.UNKNOWN
                : pattern.types().entrySet().stream()
                        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                        .map(Map.Entry::getKey)
                        .collect(Collectors.joining(","));
    }

    public static String name(KeyStats key) {
        return name(key.key(), key.db());
    }

    public static String name(KeyName key, int db) {
        return key + (db == 0 ? "" : " (db " + db + ")");
    }

    public static String bytes(KeySize size) {
        return (size.exact() || size.bytes() == null ? "" : "~") + Units.bytes(size.bytes());
    }

    /** Null if it was not measured. */
    public static @Nullable String ttl(KeySize size) {
        Long millis = size.ttlMillis();
        return millis == null ? null : millis == KeySize.NO_TTL ? "none" : Units.duration(Duration.ofMillis(millis));
    }

    public static String estimate(@Nullable Double perSecond) {
        return (perSecond == null || perSecond == 0 ? "" : "~") + Units.rate(perSecond);
    }
}
