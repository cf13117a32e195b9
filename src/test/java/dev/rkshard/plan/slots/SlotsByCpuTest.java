package dev.rkshard.plan.slots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.plan.MadeUpCluster;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.SlotCpu;
import dev.rkshard.plan.SlotLoads;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SlotsByCpuTest {
    private static SlotPlan plan(MadeUpCluster cluster, Balance by) {
        return SlotPlanner.plan(cluster.survey(), by, 10 * Units.MIB, null);
    }

    private static MadeUpCluster calm() {
        return new MadeUpCluster(3, 0).fill(1000, 1).chargeAll(6);
    }

    @Test
    void costlySlotsMoveAndTheDecoyStays() {
        MadeUpCluster cluster = calm().put(9000, 1000, 50_000)
                .charge(9000, 1)
                .charge(1, 20)
                .charge(2, 20)
                .charge(3, 20);

        SlotPlan plan = plan(cluster, null);

        assertThat(plan.load()).isEqualTo(Balance.CPU);
        assertThat(SlotPlan.slotsOf(plan.moves())).hasSize(2).isSubsetOf(1, 2, 3);
        assertThat(plan.cpu().before().heaviestMaster()).isCloseTo(62, within(0.1));
        assertThat(plan.cpu().after().heaviestMaster()).isCloseTo(23, within(0.1));
        assertThat(plan(cluster, Balance.REQUESTS).unfixable())
                .extracting(SlotPlan.Unfixable::slot)
                .containsExactly(9000);
    }

    @Test
    void noSlotMovesForAKeylessCommandThatNoMoveCanMakeUpFor() {
        MadeUpCluster cluster = calm().chargeAll(45);
        cluster.keyless.put(1, 70.0);

        SlotPlan plan = plan(cluster, Balance.CPU);

        assertThat(plan.moves()).isEmpty();
        assertThat(plan.unfixableMasters())
                .singleElement()
                .extracting(SlotCpu.Unslotted::sentence)
                .asString()
                .contains("m1", "70 points", "KEYS");
        assertThat(plan.master("m1").cpuPercentAfter()).isCloseTo(85, within(0.1));
    }

    @Test
    void aKeylessCommandOnEveryMasterIsNoImbalance() {
        MadeUpCluster cluster = calm().chargeAll(0.3);
        cluster.keyless.putAll(Map.of(0, 30.0, 1, 31.0, 2, 29.0));

        SlotPlan plan = plan(cluster, Balance.CPU);

        assertThat(plan.moves()).isEmpty();
        assertThat(plan.unfixableMasters()).isEmpty();
    }

    @Test
    void noSlotMovesForNoiseOrForWhatSamplingTook() {
        MadeUpCluster cluster = calm().charge(1, 1).charge(2, 1).charge(3, 1);
        cluster.sampling = 20;

        SlotPlan plan = plan(cluster, Balance.CPU);

        assertThat(plan.moves()).isEmpty();
        assertThat(plan.reached()).isTrue();
        assertThat(plan.master("m0").cpuPercentBefore()).isCloseTo(5, within(0.1));
    }

    @Test
    void aSlotThatOutweighsAMasterIsNamed() {
        SlotPlan plan = plan(calm().charge(7, 80), Balance.CPU);

        assertThat(plan.moves()).isEmpty();
        assertThat(plan.unfixable()).extracting(SlotPlan.Unfixable::reason).containsExactly(SlotPlan.Reason.TOO_COSTLY);
    }

    @Property(tries = 15, seed = "1")
    void whatBelongsToNoSlotStaysAndTheBusiestMasterNeverGetsBusier(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster = new MadeUpCluster(2 + random.nextInt(5), random.nextInt(2));
        random.ints(40, 0, Slots.COUNT)
                .forEach(slot -> cluster.put(slot, 1000, 100).charge(slot, 8 * random.nextDouble()));
        cluster.keyless.put(0, 60 * random.nextDouble());

        SlotPlan plan = plan(cluster, Balance.CPU);
        cluster.apply(plan);

        double[] after = cluster.byMaster(Balance.CPU);
        after[0] += cluster.keyless.get(0);
        assertThat(plan.shards().stream()
                        .mapToDouble(Outcome.Master::cpuPercentAfter)
                        .toArray())
                .containsExactly(after, within(1e-6));
        assertThat(SlotLoads.max(after)).isLessThanOrEqualTo(plan.cpu().before().heaviestMaster() + 1e-6);
        assertThat(plan.reached()).isTrue();
        assertThat(plan(cluster, Balance.CPU).moves()).isEmpty();
    }

    @Test
    void withoutCpuPerSlotItIsRefusedAndRequestsStandIn() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 1);

        assertThatThrownBy(() -> plan(cluster, Balance.CPU))
                .hasMessageContainingAll("CPU of m0 was not measured", "--by requests");
        SlotPlan plan = plan(cluster, null);
        assertThat(plan.load()).isEqualTo(Balance.REQUESTS);
        assertThat(plan.cpu()).isNull();
        assertThat(plan.master("m0").cpuPercentAfter()).isNull();
    }
}
