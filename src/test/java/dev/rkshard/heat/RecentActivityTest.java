package dev.rkshard.heat;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentActivityTest {
    private static Demand after(int... requestsInEachTenth) {
        RecentActivity recent = new RecentActivity();
        for (int requests : requestsInEachTenth) {
            recent.add(new Activity(0.1, requests, requests, 0, 0, Steps.NONE, Steps.NONE, 30.0 * requests, 0.0, 0.0));
        }
        return recent.demand(false, 1);
    }

    @Test
    void onePipelineIsNoLoadButAWaveIs() {
        assertThat(after(3000)).isEqualTo(Demand.CALM);
        assertThat(after(10, 10, 10, 3000)).isEqualTo(Demand.CALM);
        assertThat(after(60, 60, 60, 60)).isEqualTo(Demand.BARELY_BUSY);
        assertThat(after(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 300, 300)).isEqualTo(Demand.BUSY);
    }
}
