package dev.rkshard.heat.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.heat.source.AtomicRuns;
import org.junit.jupiter.api.Test;

class RecentActivityTest {
    private static LoadLevel after(int... requestsInEachTenth) {
        RecentActivity recent = new RecentActivity();
        for (int requests : requestsInEachTenth) {
            recent.add(new Activity(
                    0.1, requests, requests, 0, 0, AtomicRuns.NONE, AtomicRuns.NONE, 30.0 * requests, 0.0, 0.0));
        }
        return recent.loadLevel(false, 1);
    }

    @Test
    void onePipelineIsNoLoadButAWaveIs() {
        assertThat(after(3000)).isEqualTo(LoadLevel.CALM);
        assertThat(after(10, 10, 10, 3000)).isEqualTo(LoadLevel.CALM);
        assertThat(after(60, 60, 60, 60)).isEqualTo(LoadLevel.BARELY_BUSY);
        assertThat(after(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 300, 300)).isEqualTo(LoadLevel.BUSY);
    }
}
