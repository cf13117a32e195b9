package dev.rkshard.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.rules.advice.Retagging;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The diagnosis of an overloaded shard, from surveys made by hand: no server here can be held at a chosen CPU. */
class DiagnosisTest {
    private final List<SlotStats> slots = new ArrayList<>();
    private final List<KeyStats> keys = new ArrayList<>();
    private final double[] cpu = {10, 10, 10};
    private final long[] maxMebibytes = {500, 500, 500};

    private static Rates reads(double perSec) {
        return new Rates(perSec, 0.0, perSec, 0.0, 0.0, 0L);
    }

    private void spread(int shard, int count, long bytesEach, double requestsEach) {
        int first = shard * 5000
                + (int) slots.stream()
                        .filter(slot -> slot.slot() / 5000 == shard)
                        .count();
        IntStream.range(first, first + count)
                .forEach(slot -> slots.add(new SlotStats(
                        slot, "shard" + shard, 100L, bytesEach, bytesEach / 100, reads(requestsEach), null)));
    }

    private void key(int shard, long bytes, long fields, double requests) {
        spread(shard, 1, bytes, requests);
        keys.add(new KeyStats(
                KeyName.utf8("key" + keys.size()),
                0,
                slots.get(slots.size() - 1).slot(),
                "shard" + shard,
                null,
                true,
                new KeySize(KeyType.HASH, bytes, true, fields, KeySize.NO_TTL),
                reads(requests),
                Figures.NONE.with(Figure.WHOLE_READS_PER_SEC, requests),
                null));
    }

    private Report judge() {
        List<ShardStats> shards = IntStream.range(0, 3)
                .mapToObj(index -> {
                    List<SlotStats> own = slots.stream()
                            .filter(slot -> slot.slot() / 5000 == index)
                            .toList();
                    long bytes = own.stream().mapToLong(SlotStats::weight).sum();
                    return new ShardStats(
                            "shard" + index,
                            ShardStats.Status.COMPLETE,
                            1L,
                            bytes,
                            new ShardStats.Server(null, null, bytes, maxMebibytes[index] * Units.MIB, null),
                            own.stream().map(SlotStats::rates).reduce(Rates.ZERO, Rates::plus),
                            new NodeLoad(
                                    cpu[index],
                                    null,
                                    null,
                                    3e8,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    List.of()),
                            SlotSet.range(index * 5000, index * 5000 + 4999),
                            ShardStats.Coverage.NONE,
                            null);
                })
                .toList();
        return Rules.judge(new Survey(
                Instant.EPOCH,
                1,
                new Source(Source.Kind.LIVE, true, List.of("--cluster", "h:1")),
                Scope.ALL,
                Limits.DEFAULT,
                List.of(),
                List.of(),
                shards,
                new Heat(true, 5.0, List.of(), List.of()),
                new Keyspace(keys, keys, List.of(), List.of(), 0, List.of(), List.of(), slots, List.of())));
    }

    private static Finding only(Report report, String code) {
        List<Finding> found = report.findings().stream()
                .filter(finding -> finding.code().name().equals(code))
                .toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    @BeforeEach
    void evenBackground() {
        IntStream.range(0, 3).forEach(shard -> spread(shard, 1000, 100 * Units.KIB, 2));
    }

    @Test
    void anEvenClusterOrASmallExcessHasNoFinding() {
        spread(0, 1, 15 * Units.MIB, 900);

        assertThat(judge().findings()).isEmpty();
    }

    @Test
    void aHotKeyOnABusyShardIsOneCriticalProblem() {
        cpu[1] = 92;
        key(1, 200, 3, 40_000);

        Report report = judge();

        assertThat(report.problems())
                .singleElement()
                .satisfies(problem -> assertThat(problem.cause().code()).hasToString("hot-key"));
        assertThat(report.findings()).allMatch(finding -> finding.severity() == Severity.CRITICAL);
        assertThat(only(report, "skewed-shard").advice()).contains("neither moving slots nor adding masters can help");
        assertThat(report.verdict().toString()).contains("shard1", "92% CPU", "the hot key key0", "95%");
    }

    @Test
    void manyOrdinarySlotsAreTheSlotAssignment() {
        spread(2, 3500, 100 * Units.KIB, 0);

        Finding finding = only(judge(), "skewed-shard");

        assertThat(finding.diagnosis().cause()).isEqualTo(Diagnosis.Cause.SLOT_ASSIGNMENT);
        assertThat(finding.severity()).as("past 80% of maxmemory").isEqualTo(Severity.CRITICAL);
        assertThat(finding.command()).isEqualTo("rkshard plan slots --by bytes --cluster h:1");
    }

    @Test
    void mastersOfUnequalSizeThatAreEquallyFullAreEven() {
        maxMebibytes[1] = 2000;
        spread(1, 2700, 100 * Units.KIB, 0);
        // A large part of the mean shard, but not of this one.
        spread(1, 1, 25 * Units.MIB, 0);

        assertThat(judge().findings()).isEmpty();
    }

    @Test
    void aSmallMasterThatHoldsAsMuchAsTheOthersIsSkewed() {
        maxMebibytes[2] = 250;

        Finding finding = only(judge(), "skewed-shard");

        assertThat(finding.message()).startsWith("shard2 holds about 97.7 MiB, 1.67 times its share by maxmemory.");
        assertThat(finding.diagnosis().cause()).isEqualTo(Diagnosis.Cause.SLOT_ASSIGNMENT);
    }

    @Test
    void moreMemoryDoesNotExcuseMoreRequests() {
        maxMebibytes[1] = 1000;
        spread(1, 1000, 100 * Units.KIB, 4);

        assertThat(only(judge(), "skewed-shard").measure().unit()).isEqualTo(Measure.Unit.OPS_PER_SEC);
    }

    @Test
    void severalHeavySlotsCanBeMovedApart() {
        IntStream.range(0, 4).forEach(i -> key(0, 30 * Units.MIB, 100, 0));

        assertThat(only(judge(), "skewed-shard").diagnosis().movingSlotsHelps()).isTrue();
    }

    @Test
    void bigKeysTooSmallToSkewASlotAreStillTheCause() {
        IntStream.range(0, 5).forEach(i -> key(0, 12 * Units.MIB, 100, 0));

        Diagnosis diagnosis = only(judge(), "skewed-shard").diagnosis();

        assertThat(diagnosis.cause()).isEqualTo(Diagnosis.Cause.BIG_KEY);
        assertThat(diagnosis.movingSlotsHelps()).isTrue();
    }

    @Test
    void unrelatedKeysInOneSlotAreNeitherABigKeyNorAWideTag() {
        spread(0, 1, 20 * Units.MIB, 0);

        assertThat(judge().findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.diagnosis().cause()).isEqualTo(Diagnosis.Cause.SHARED_SLOT));
    }

    @Test
    void aBusyShardWithoutALedgerIsUnexplained() {
        cpu[0] = 95;

        Report report = judge();

        assertThat(only(report, "busy-shard").diagnosis()).isEqualTo(Diagnosis.UNKNOWN);
        assertThat(report.verdict().toString()).contains("shard0 is at 95% CPU").doesNotContain("No problems");
    }

    @ParameterizedTest
    @CsvSource({
        "{shop:<id>}:order:<id>:items,{shop:<a>:<b>}:order:items",
        "inv:{sku-<id>}:<id>:{shard-<id>},inv:{sku-<a>:shard-<c>}:<b>",
        "bull:{<id>}:wait,",
        "user:<id>,"
    })
    void proposesANarrowerTagOnlyWhereThereIsAnIdToMove(String pattern, String narrower) {
        assertThat(Objects.toString(Retagging.narrower(KeyPattern.parse(pattern)), null))
                .isEqualTo(narrower);
    }
}
