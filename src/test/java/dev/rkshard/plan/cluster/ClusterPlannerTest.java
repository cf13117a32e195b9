package dev.rkshard.plan.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.plan.MadeUpCluster;
import dev.rkshard.plan.SlotLoads;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ClusterPlannerTest {
    private static ClusterPlan plan(MadeUpCluster cluster, Long memory, Long ops) {
        return ClusterPlanner.plan(cluster.survey(), new MasterCapacity(memory, ops, 25, 2.0));
    }

    @Property(tries = 20, seed = "1")
    void theSuggestedCountFitsAndOneFewerDoesNot(@ForAll long seed) {
        Random random = new Random(seed);
        MadeUpCluster cluster = new MadeUpCluster(3, 0).skewed(random, 2000, 0.6 * random.nextDouble(), true);
        long bytes = Arrays.stream(cluster.bytes).sum();
        long largest = Arrays.stream(cluster.bytes).max().orElseThrow();
        long memory = 3 * Math.max(largest, bytes / (4 + random.nextInt(20)));
        long ops = (long) (3
                * Math.max(
                        SlotLoads.max(cluster.requests), SlotLoads.sum(cluster.requests) / (1 + random.nextInt(20))));

        ClusterPlan plan = plan(cluster, memory, ops);

        assertThat(plan.masters()).isGreaterThanOrEqualTo((int) Math.ceil(2 * bytes / (0.75 * memory)));
        assertThat(plan.candidates()).anyMatch(candidate -> candidate.masters() == plan.masters());
        for (ClusterPlan.Candidate candidate : plan.candidates()) {
            assertThat(candidate.bytes()).isGreaterThanOrEqualTo(Math.max(largest, bytes / candidate.masters()));
            assertThat(candidate.fits())
                    .isEqualTo(candidate.memory() <= 0.75 * memory && candidate.opsPerSec() <= 0.75 * ops);
            if (candidate.masters() <= plan.masters()) {
                assertThat(candidate.fits()).isEqualTo(candidate.masters() == plan.masters());
            }
        }
    }

    @Test
    void theTighterLimitDecides() {
        // After growth: 32.8 MB and 327,680 requests a second.
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 10);

        assertThat(plan(cluster, 8_000_000L, 1_000_000L).summary()).startsWith("6 masters (now 3) for memory");
        assertThat(plan(cluster, 8_000_000L, 50_000L).summary()).startsWith("9 masters (now 3) for requests");
        assertThat(plan(cluster, 1_000_000_000L, null).decidedBy()).isEqualTo(ClusterPlan.Decider.MINIMUM);
        assertThat(plan(cluster, 20_000L, null).decidedBy()).isEqualTo(ClusterPlan.Decider.MAXIMUM);
        assertThat(plan(cluster, null, null).masters()).isNull();
    }

    @Test
    void mastersThatOneSlotFillsAreNoUseForTheRest() {
        MadeUpCluster cluster =
                new MadeUpCluster(3, 0).fill(900, 0.9).put(1, 8_200_000, 1000).put(2, 1_000_000, 8200);

        // Either measure alone would fit on three.
        assertThat(plan(cluster, 22_000_000L, 22_000L).masters()).isEqualTo(4);
    }

    @Test
    void saysWhereOneSlotEndsTheUseOfMoreMasters() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 0).put(77, 4_096_000, 0);

        ClusterPlan plan = plan(cluster, 8_000_000L, null);

        assertThat(plan.masters()).isNull();
        assertThat(plan.memoryPlateau()).isEqualTo(new ClusterPlan.Plateau(5, 77, 8_192_000, false));
        assertThat(plan.summary()).contains("No number of masters", "slot 77", "7 would do");
        assertThat(plan.candidates())
                .allMatch(candidate -> (candidate.bytes() == 4_096_000) == (candidate.masters() >= 5));
    }

    @Test
    void moreMastersAreOnlyForCpuThatTheyCanSpread() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 10).chargeAll(210);
        assertThat(ClusterPlanner.suggestion(cluster.survey())).startsWith("6 masters (now 3) for CPU");

        cluster.chargeAll(15).keyless.put(2, 90.0);
        ClusterPlan keyless = plan(cluster, null, null);
        assertThat(keyless.masters()).isEqualTo(3);
        assertThat(keyless.candidates()).allMatch(candidate -> candidate.cpuPercent() > 90);
        assertThat(ClusterPlanner.suggestion(cluster.survey())).contains("m2", "KEYS", "cannot spread");

        cluster.keyless.clear();
        cluster.charge(77, 85);
        assertThat(plan(cluster, null, 1_000_000L).masters()).isNull();
        assertThat(ClusterPlanner.suggestion(cluster.survey()))
                .contains("No number of masters", "slot 77")
                .doesNotContain("would do");
    }

    @Test
    void aReportGetsACountOnlyFromAKnownCapacityAndEveryKey() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(1000, 10);
        cluster.cpuPercent = 5.0;
        assertThat(ClusterPlanner.suggestion(cluster.survey())).endsWith("plan cluster --memory SIZE.");

        cluster.cpuPercent = 90.0;
        assertThat(ClusterPlanner.suggestion(cluster.survey())).startsWith("8 masters (now 3) for requests");

        cluster.maxMemories.putAll(Map.of(0, 4_000_000L, 1, 9_000_000L));
        assertThat(ClusterPlanner.suggestion(cluster.survey())).startsWith("11 masters (now 3) for memory");

        cluster.gaps = List.of("m1 stopped answering.");
        assertThat(ClusterPlanner.suggestion(cluster.survey())).isNull();
    }
}
