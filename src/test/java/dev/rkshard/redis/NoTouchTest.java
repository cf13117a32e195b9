package dev.rkshard.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoTouchTest {
    @ParameterizedTest
    @CsvSource({
        "redis,7.2.4 7.4.1 8.2.7 8.2.10 8.4.0 8.6.1,7.4.2 7.4.10 8.0.2 8.2.6",
        "valkey,8.0.1 8.1.4 8.1.10 9.0.0,7.2.8 8.0.2 8.0.10 8.1.3"
    })
    void onlyReleasesWithoutTheCrashAreSafe(String product, String safe, String unsafe) {
        assertThat(safe.split(" ", -1)).allMatch(version -> isSafe(product, version));
        assertThat(unsafe.split(" ", -1)).noneMatch(version -> isSafe(product, version));
    }

    private static boolean isSafe(String product, String version) {
        return NoTouch.isSafe(new ServerInfo(Map.of(product + "_version", version)));
    }
}
