package dev.rkshard.heat.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.rkshard.heat.source.CallCounts;
import org.junit.jupiter.api.Test;

class MonitorCoverageTest {
    private static MonitorCoverage.Period period(int calls, double listened, int lines, int broken) {
        return new MonitorCoverage.Period(
                MonitorCoverage.Kind.HEARD,
                0.2,
                new CallCounts(calls, 0, calls, 0),
                new MonitorCoverage.Sample(listened, lines, lines, broken));
    }

    @Test
    void aBatchThatBurstsMissIsNotPutDownToSteadyKeys() {
        MonitorCoverage coverage = new MonitorCoverage();
        for (int i = 1; i <= 25; i++) {
            coverage.add(period(i % 5 == 0 ? 4200 : 200, 0.1, 100, 0));
        }

        assertThat(coverage.shareOfCalls()).isCloseTo(0.1, withinPercentage(1));
        assertThat(coverage.shareOfSteadyTraffic()).isCloseTo(0.5, withinPercentage(1));
    }

    @Test
    void whatMonitorSlowsASaturatedNodeIsStillMadeUpFor() {
        MonitorCoverage coverage = new MonitorCoverage();
        for (int i = 1; i <= 25; i++) {
            coverage.add(period(i == 9 ? 90_000 : 20_000, 0.02, 1000, 0));
        }

        assertThat(coverage.shareOfSteadyTraffic()).isCloseTo(0.05, withinPercentage(1));
    }
}
