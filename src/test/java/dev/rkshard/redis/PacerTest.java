package dev.rkshard.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacerTest {
    @ParameterizedTest
    @CsvSource({"0.25,0,0.25", "0.25,0.7,0.15", "0.25,0.92,0.04", "0.25,1,0.02", "0.01,0,0.01"})
    void takesAtMostHalfOfWhatIsIdleDownToAFloor(double most, double others, double share) {
        assertThat(Pacer.shareFor(most, others)).isCloseTo(share, withinPercentage(0.01));
    }
}
