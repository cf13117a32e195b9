package dev.rkshard.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Verdicts on ledgers made by hand: no server here can be held at a chosen CPU, or made to waste it unexplained. */
class CpuVerdictTest {
    private final List<Cost> costs = new ArrayList<>();
    private final List<SlotStats> slots = new ArrayList<>();
    private final double[] unexplained = new double[3];

    private static String shard(int index) {
        return "shard" + index;
    }

    /** Cheap requests all over a shard's slots. */
    private void ordinary(int shard, double percent) {
        costs.add(new Cost(
                shard(shard),
                shard(shard),
                "GET",
                null,
                null,
                false,
                null,
                0,
                null,
                KeyPattern.parse("session:<id>"),
                Label.of("web"),
                1000 * percent,
                percent,
                percent / 20,
                0));
        IntStream.range(0, 1000)
                .forEach(slot -> slots.add(new SlotStats(
                        shard * 5000 + slot, shard(shard), 1L, 100L, 100L, Rates.ZERO.withCpu(percent / 1000), null)));
    }

    private void keyless(int shard, double percent) {
        costs.add(new Cost(
                shard(shard),
                shard(shard),
                "KEYS",
                null,
                null,
                true,
                null,
                0,
                null,
                null,
                Label.of("metrics"),
                10,
                percent,
                percent,
                0));
    }

    private ShardStats stats(int index) {
        List<Cost> own = new Costs(costs, null).on(shard(index));
        double charged = own.stream().mapToDouble(Cost::cpuPercent).sum();
        double commands = own.stream().mapToDouble(Cost::commandPercent).sum();
        NodeLoad load = new NodeLoad(
                charged + unexplained[index],
                1000.0,
                null,
                null,
                1.0,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                List.of());
        List<CpuPart> parts = List.of(
                new CpuPart(CpuPart.Kind.COMMANDS, commands),
                new CpuPart(CpuPart.Kind.NETWORK, charged - commands),
                new CpuPart(CpuPart.Kind.UNEXPLAINED, unexplained[index]));
        return new ShardStats(
                        shard(index),
                        ShardStats.Status.COMPLETE,
                        1000L,
                        100_000L,
                        ShardStats.Server.UNKNOWN,
                        Rates.ZERO,
                        null,
                        SlotSet.range(index * 5000, index * 5000 + 4999),
                        ShardStats.Coverage.NONE,
                        null)
                .withTraffic(Rates.ZERO, load, List.of(new NodeCpu(shard(index), shard(index), load, parts)));
    }

    private Report judge() {
        return Rules.judge(new Survey(
                Instant.EPOCH,
                1,
                new Source(Source.Kind.LIVE, true, List.of("--cluster", "h:1")),
                Scope.ALL,
                Limits.DEFAULT,
                List.of(),
                List.of(),
                IntStream.range(0, 3).mapToObj(this::stats).toList(),
                new Heat(true, 5.0, List.of(), List.of()),
                new Keyspace(List.of(), List.of(), List.of(), List.of(), 0, List.of(), List.of(), slots, List.of()),
                new Costs(costs, null)));
    }

    private void everywhere(double percent) {
        IntStream.range(0, 3).forEach(shard -> ordinary(shard, percent));
    }

    @Test
    void theRemainderIsAVerdictOfItsOwn() {
        everywhere(5);
        Arrays.fill(unexplained, 30);

        Report report = judge();

        assertThat(report.verdict().toString())
                .contains("unexplained", "30 points")
                .doesNotContain("No problems", "GET");
        assertThat(report.findings()).allSatisfy(finding -> {
            assertThat(finding.command()).isNull();
            assertThat(finding.diagnosis().addingMastersHelps()).isNull();
        });
    }

    @Test
    void whatTheOthersHaveTooIsNotTheCause() {
        everywhere(40);
        keyless(1, 30);

        assertThat(judge().verdict().toString())
                .contains("shard1 is at 70% CPU, the others at 40%. KEYS takes 30 points", "from metrics")
                .doesNotContain("GET");
    }

    @Test
    void oneCauseOnEveryShardIsOneProblem() {
        everywhere(5);
        IntStream.range(0, 3).forEach(shard -> keyless(shard, 80));

        Report report = judge();

        assertThat(report.problems()).singleElement().satisfies(problem -> assertThat(problem.severity())
                .isEqualTo(Severity.CRITICAL));
        assertThat(report.findings())
                .allMatch(finding -> finding.command() == null
                        && !Boolean.TRUE.equals(
                                finding.diagnosis() == null
                                        ? null
                                        : finding.diagnosis().addingMastersHelps()));
    }

    @Test
    void ordinaryLoadIsToldButIsNoProblemShortOfTheLimit() {
        everywhere(45);

        Report report = judge();

        assertThat(report.findings()).allMatch(finding -> finding.severity() == Severity.INFO);
        assertThat(report.verdict().toString())
                .startsWith("No problems found.")
                .contains("45% CPU", "GET on keys like session:<id>");
    }

    @Test
    void evenlyBusyShardsNeedMoreMasters() {
        everywhere(90);

        assertThat(judge().findings())
                .hasSize(3)
                .allMatch(finding -> finding.severity() == Severity.WARNING
                        && finding.diagnosis().addingMastersHelps()
                        && !finding.diagnosis().movingSlotsHelps()
                        && finding.command().contains("plan cluster"));
    }

    @Test
    void spreadLoadOnOneShardIsTheSlotAssignment() {
        ordinary(0, 20);
        ordinary(1, 20);
        ordinary(2, 60);

        Finding finding = judge().findings().get(0);

        assertThat(finding.diagnosis().cause()).isEqualTo(Diagnosis.Cause.SLOT_ASSIGNMENT);
        assertThat(finding.command()).isEqualTo("rkshard plan slots --by cpu --cluster h:1");
    }
}
