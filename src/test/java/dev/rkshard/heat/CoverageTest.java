package dev.rkshard.heat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

class CoverageTest {
    private static Coverage.Period period(int calls, double listened, int lines, int broken) {
        return new Coverage.Period(
                Coverage.Kind.HEARD,
                0.2,
                new Calls(calls, 0, calls, 0),
                new Coverage.Sample(listened, lines, lines, broken));
    }

    @Test
    void aBatchThatBurstsMissIsNotPutDownToSteadyKeys() {
        Coverage coverage = new Coverage();
        for (int i = 1; i <= 25; i++) {
            coverage.add(period(i % 5 == 0 ? 4200 : 200, 0.1, 100, 0));
        }

        assertThat(coverage.shareOfCalls()).isCloseTo(0.1, withinPercentage(1));
        assertThat(coverage.shareOfSteadyTraffic()).isCloseTo(0.5, withinPercentage(1));
    }

    @Test
    void whatMonitorSlowsASaturatedNodeIsStillMadeUpFor() {
        Coverage coverage = new Coverage();
        for (int i = 1; i <= 25; i++) {
            coverage.add(period(i == 9 ? 90_000 : 20_000, 0.02, 1000, 0));
        }

        assertThat(coverage.shareOfSteadyTraffic()).isCloseTo(0.05, withinPercentage(1));
    }
}
