package dev.rkshard.plan.slots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.plan.MadeUpCluster;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.SlotLoads;
import dev.rkshard.report.Document;
import dev.rkshard.report.TextDocument;
import dev.rkshard.report.plan.SlotPlanDocument;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SlotPlannerTest {
    private static final long MAX_KEY = 10 * Units.MIB;
    private static final double WITHIN = 1.05 + 1e-9;
    private static final List<Balance> MEASURES = List.of(Balance.BYTES, Balance.REQUESTS);

    private static SlotPlan plan(MadeUpCluster cluster, Balance by) {
        return SlotPlanner.plan(cluster.survey(), by, MAX_KEY, (long) Slots.COUNT);
    }

    @Provide
    Arbitrary<Balance> withoutCpu() {
        return Arbitraries.of(Balance.BYTES, Balance.REQUESTS, Balance.BOTH);
    }

    private static MadeUpCluster randomCluster(Random random, double tail) {
        return new MadeUpCluster(2 + random.nextInt(12), random.nextInt(3))
                .skewed(random, List.of(30, 300, 3000).get(random.nextInt(3)), tail, true);
    }

    @Property(tries = 60, seed = "1")
    void predictsWhatItsMovesDoAndNeverMakesThingsWorse(@ForAll long seed, @ForAll("withoutCpu") Balance by) {
        Random random = new Random(seed);
        MadeUpCluster cluster = randomCluster(random, random.nextDouble());
        IntStream.range(0, Slots.COUNT)
                .filter(slot -> cluster.bytes[slot] > 0 && random.nextInt(40) == 0)
                .forEach(slot -> cluster.largestKeys[slot] = MAX_KEY + 1);
        Map<Balance, Double> before =
                MEASURES.stream().collect(Collectors.toMap(measure -> measure, cluster::heaviest));
        Set<Integer> withSlots = Arrays.stream(cluster.owners).boxed().collect(Collectors.toSet());

        SlotPlan plan = plan(cluster, by);
        assertThat(plan(cluster, by)).isEqualTo(plan);
        cluster.apply(plan);

        assertThat(plan.moves().stream().map(SlotPlan.Move::slot))
                .doesNotHaveDuplicates()
                .allMatch(slot -> cluster.largestKeys[slot] <= MAX_KEY);
        assertThat(plan.shards().stream()
                        .mapToDouble(Outcome.Master::bytesAfter)
                        .toArray())
                .isEqualTo(cluster.byMaster(Balance.BYTES));
        assertThat(plan.requests().after().heaviestMaster())
                .isCloseTo(cluster.heaviest(Balance.REQUESTS), withinPercentage(1e-6));
        assertThat(Arrays.stream(cluster.owners).boxed().collect(Collectors.toSet()))
                .containsAll(withSlots);
        List<Balance> evened = by == Balance.BOTH ? MEASURES : List.of(by);
        for (Balance measure : evened) {
            double allowed = by == Balance.BOTH
                    ? Math.max(before.get(measure), WITHIN * floor(cluster, measure))
                    : before.get(measure);
            assertThat(cluster.heaviest(measure)).isLessThanOrEqualTo(allowed * (1 + 1e-9));
        }
        assertThat(plan.reached())
                .isEqualTo(evened.stream()
                        .allMatch(measure -> cluster.heaviest(measure) <= WITHIN * cluster.best(measure)));
        assertThat(plan.moves().isEmpty()
                        || evened.stream().anyMatch(measure -> cluster.heaviest(measure) < before.get(measure)))
                .isTrue();
    }

    /** The best possible, given the slots that must stay. */
    private static double floor(MadeUpCluster cluster, Balance measure) {
        double[] pinned = new double[cluster.masters];
        IntStream.range(0, Slots.COUNT)
                .filter(slot -> cluster.largestKeys[slot] > MAX_KEY)
                .forEach(slot -> pinned[cluster.owners[slot]] +=
                        measure == Balance.BYTES ? (double) cluster.bytes[slot] : cluster.requests[slot]);
        return Math.max(cluster.best(measure), SlotLoads.max(pinned));
    }

    @Property(tries = 20, seed = "2")
    void manySlotsComeWithinFivePercentAndThenNeedNoMoreMoves(@ForAll long seed, @ForAll("withoutCpu") Balance by) {
        Random random = new Random(seed);
        MadeUpCluster cluster = new MadeUpCluster(2 + random.nextInt(20), random.nextInt(3))
                .skewed(random, 5000, 0.7 * random.nextDouble(), true);

        cluster.apply(plan(cluster, by));

        for (Balance measure : by == Balance.BOTH ? MEASURES : List.of(by)) {
            assertThat(cluster.heaviest(measure)).isLessThanOrEqualTo(WITHIN * cluster.best(measure));
        }
        assertThat(plan(cluster, by).moves()).isEmpty();
    }

    @Property(tries = 15, seed = "3")
    void movesLittleMoreThanTheExcess(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster = new MadeUpCluster(3 + random.nextInt(8), 1).skewed(random, 5000, 0.5, false);
        double limit = 1.05 * cluster.best(Balance.BYTES);
        double excess = Arrays.stream(cluster.byMaster(Balance.BYTES))
                .map(held -> Math.max(0, held - limit))
                .sum();

        assertThat((double) plan(cluster, null).movedBytes()).isBetween(excess, 1.15 * excess);
    }

    @Property(tries = 40, seed = "4")
    void fewLargeSlotsArePackedAsWellAsByTryingEverything(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster = new MadeUpCluster(3, 0);
        long[] sizes = random.longs(4 + random.nextInt(5), 100_000, 1_000_000).toArray();
        for (int i = 0; i < sizes.length; i++) {
            cluster.put(random.nextInt(2) * 6000 + i, sizes[i], 0);
        }
        double optimum = optimum(sizes, 0, new double[3]);

        cluster.apply(plan(cluster, Balance.BYTES));

        double goal = WITHIN * cluster.best(Balance.BYTES);
        assertThat(cluster.heaviest(Balance.BYTES)).isLessThanOrEqualTo(optimum <= goal ? goal : 1.021 * optimum);
    }

    private static double optimum(long[] sizes, int next, double[] loads) {
        double best = next == sizes.length ? SlotLoads.max(loads) : Double.POSITIVE_INFINITY;
        for (int master = 0; next < sizes.length && master < loads.length; master++) {
            loads[master] += (double) sizes[next];
            best = Math.min(best, optimum(sizes, next + 1, loads));
            loads[master] -= (double) sizes[next];
        }
        return best;
    }

    @Property(tries = 6, seed = "5")
    void mastersWhoseSlotsAreAllAlikeAreMixedUntilBothMeasuresAreEven(@ForAll long seed) {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).skewed(new Random(seed), 3000, 0.1, true);

        cluster.apply(plan(cluster, Balance.BOTH));

        MEASURES.forEach(
                measure -> assertThat(cluster.heaviest(measure)).isLessThanOrEqualTo(WITHIN * cluster.best(measure)));
    }

    @Test
    void aFewLargeSlotsMoveRatherThanThousandsOfSmallOnes() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 0);
        IntStream.range(0, 9).forEach(slot -> cluster.put(slot, 1_000_000, 0));

        SlotPlan plan = plan(cluster, null);

        assertThat(plan.by()).isEqualTo(Balance.BYTES);
        assertThat(plan.moves()).hasSize(6).allMatch(move -> move.bytes() == 1_000_000);
    }

    @Test
    void thousandsOfMovesThatGainLittleAreLeftOut() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0)
                .fill(1000, 0)
                .put(1, 24_000_000, 0)
                .put(2, 20_000_000, 0)
                .put(16_000, 18_000_000, 0);
        SlotPlan thorough = plan(cluster, null);

        SlotPlan plan = SlotPlanner.plan(cluster.survey(), null, MAX_KEY, null);

        assertThat(thorough.moves()).hasSizeGreaterThan(2000);
        assertThat(plan.moves()).hasSizeLessThan(10);
        assertThat(plan.reached()).isFalse();
        assertThat(plan.notes())
                .anyMatch(note ->
                        note.contains(Units.count(thorough.moves().size(), "move")) && note.contains("--max-moves"));
        cluster.apply(plan);
        assertThat(cluster.heaviest(Balance.BYTES)).isLessThan(1.25 * cluster.best(Balance.BYTES));
    }

    @Property(tries = 10, seed = "6")
    void newMastersAreFilledHoweverManyEqualSlotsThatTakes(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster = new MadeUpCluster(1 + random.nextInt(8), 1 + random.nextInt(8)).fill(1000, 1);

        assertThat(SlotPlanner.plan(cluster.survey(), null, MAX_KEY, null).reached())
                .isTrue();
    }

    @Property(tries = 15, seed = "7")
    void aShorterPlanKeepsToItsMovesAndMakesNothingWorse(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster = randomCluster(random, random.nextDouble());
        long most = random.nextInt(300);
        double before = cluster.heaviest(Balance.BYTES);

        SlotPlan plan = SlotPlanner.plan(cluster.survey(), Balance.BYTES, MAX_KEY, most);
        cluster.apply(plan);

        assertThat((long) plan.moves().size()).isLessThanOrEqualTo(most);
        assertThat(plan.isAsPlanned()).isTrue();
        assertThat(cluster.heaviest(Balance.BYTES)).isLessThanOrEqualTo(before);
    }

    @Property(tries = 15, seed = "8")
    void mastersOfUnequalSizeEndEquallyFullAndThenNeedNoMoves(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster =
                new MadeUpCluster(2 + random.nextInt(5), random.nextInt(2)).skewed(random, 5000, 0.3, false);
        IntStream.range(0, cluster.masters)
                .forEach(master -> cluster.maxMemories.put(master, random.nextLong(1, 5) * Units.GIB));
        double even = (double) Arrays.stream(cluster.bytes).sum()
                / cluster.maxMemories.values().stream().mapToLong(max -> max).sum();

        SlotPlan plan = plan(cluster, null);
        cluster.apply(plan);

        assertThat(plan.reached()).isTrue();
        double[] held = cluster.byMaster(Balance.BYTES);
        cluster.maxMemories.forEach(
                (master, max) -> assertThat(held[master] / max).isLessThanOrEqualTo(WITHIN * even));
        assertThat(plan(cluster, null).moves()).isEmpty();
    }

    @Test
    void smallMastersThatAreEquallyFullWithTheirOverheadNeedNoMoves() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0);
        cluster.overhead = 2 * Units.MIB;
        IntStream.range(0, cluster.bytes.length).forEach(slot -> cluster.put(slot, slot < 5000 ? 4000 : 600, 0));
        double[] held = cluster.byMaster(Balance.BYTES);
        IntStream.range(0, 3)
                .forEach(master ->
                        cluster.maxMemories.put(master, Math.round((held[master] + cluster.overhead) / 0.85)));

        SlotPlan plan = plan(cluster, null);

        assertThat(plan.moves()).isEmpty();
        Document page = new TextDocument(false);
        SlotPlanDocument.write(page, plan, "", null);
        assertThat(page.toString()).contains("Full").containsPattern("m2 .* 85% +85%");
    }

    @Test
    void samplingNoiseIsNoReasonToMove() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 0);
        cluster.windowSeconds = 5.0;
        // 38, 31 and 31 requests in five seconds.
        IntStream.concat(
                        IntStream.range(0, 38),
                        IntStream.concat(IntStream.range(6000, 6031), IntStream.range(12_000, 12_031)))
                .forEach(slot -> cluster.put(slot, 1000, 0.2));

        SlotPlan plan = plan(cluster, null);

        assertThat(plan.by()).isEqualTo(Balance.BOTH);
        assertThat(plan.moves()).isEmpty();
        assertThat(plan.notes()).anyMatch(note -> note.contains("--heat-window"));
    }

    @Test
    void slotsThatWereOnlyLuckyInTheSampleAreNotCountedOn() {
        MadeUpCluster truth = new MadeUpCluster(3, 0).fill(1000, 0.2);
        IntStream.range(0, 5461).forEach(slot -> truth.put(slot, 1000, 0.6));
        MadeUpCluster sample = new MadeUpCluster(3, 0).fill(1000, 0);
        sample.windowSeconds = 5.0;
        Random random = new Random(5);
        IntStream.range(0, Slots.COUNT)
                .forEach(slot -> sample.put(
                        slot,
                        1000,
                        random.doubles(100)
                                        .filter(draw -> draw < truth.requests[slot] * 5 / 100)
                                        .count()
                                / 5.0));

        SlotPlan plan = plan(sample, Balance.REQUESTS);
        truth.apply(plan);

        assertThat(truth.heaviest(Balance.REQUESTS))
                .isCloseTo(plan.requests().after().heaviestMaster(), withinPercentage(5));
    }

    @Test
    void namesTheSlotsThatNoMoveCanFixAndClearsTheirMaster() {
        MadeUpCluster cluster =
                new MadeUpCluster(3, 0).fill(1000, 0).put(7, 30_000_000, 0).put(9000, 12_000_000, 0);
        cluster.largestKeys[9000] = 12_000_000;

        SlotPlan plan = plan(cluster, Balance.BYTES);

        assertThat(plan.unfixable().stream().map(slot -> slot.slot() + " " + slot.reason()))
                .containsExactly("7 TOO_HEAVY", "9000 KEY_TOO_LARGE");
        assertThat(plan.reached()).isTrue();
        assertThat(plan.moves()).isNotEmpty().allMatch(move -> move.from().equals("m0") && move.slot() != 7);
    }

    @Test
    void fillsNoMasterPastItsMaxmemory() {
        MadeUpCluster cluster = new MadeUpCluster(2, 1).fill(1000, 0);
        cluster.maxMemories.put(2, 2_000_000L);

        SlotPlan plan = plan(cluster, Balance.BYTES);

        assertThat(plan.shards().get(2).bytesAfter()).isBetween(1_400_000L, 1_800_000L);
        assertThat(plan.reached()).isFalse();
        assertThat(plan.notes()).anyMatch(note -> note.contains("maxmemory") && note.contains("m2"));
    }

    @Test
    void mastersThatTradeSlotsGiveAsTheyTake() {
        MadeUpCluster cluster = new MadeUpCluster(2, 0).fill(1000, 0);
        IntStream.range(0, 8192).forEach(slot -> cluster.put(slot, 1000, 10));

        SlotPlan plan = plan(cluster, Balance.BOTH);

        assertThat(plan.reached()).isTrue();
        long held = plan.shards().get(1).bytesBefore();
        for (SlotPlan.Move move : plan.moves()) {
            held += move.to().equals("m1") ? move.bytes() : -move.bytes();
            assertThat(held).isLessThanOrEqualTo((long) (1.051 * 8_192_000));
        }
    }

    @Test
    void refusesWhatItDoesNotKnow() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 0);
        assertThatThrownBy(() -> plan(cluster, Balance.REQUESTS)).hasMessageContaining("not measured");

        cluster.gaps = List.of("m1 stopped answering.");
        assertThatThrownBy(() -> plan(cluster, null))
                .hasMessageContaining("m1 stopped answering")
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.exitCode()).isEqualTo(ExitCode.INCOMPLETE));

        cluster.scope = new Scope(null, SlotSet.range(0, 99));
        assertThatThrownBy(() -> plan(cluster, null)).hasMessageContaining("narrowed");
    }
}
