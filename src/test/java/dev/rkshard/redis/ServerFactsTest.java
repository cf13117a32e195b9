package dev.rkshard.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.cluster.ServerBuild;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The facts that cannot be tried on a server without bringing it down. */
class ServerFactsTest {
    @ParameterizedTest
    @CsvSource({
        "NO_TOUCH_IS_SAFE,redis,7.2.4 7.4.1 8.2.7 8.2.10 8.4.0 8.6.1,7.0.15 7.4.2 7.4.10 8.0.2 8.2.6 8.3.240 unstable",
        "NO_TOUCH_IS_SAFE,valkey,8.0.1 8.1.4 8.1.10 9.0.0,7.2.8 8.0.2 8.0.10 8.1.3",
        "MONITOR_CRASHES_WITH_MODULES,redis,8.0.0 8.0.12,7.4.9 8.2.0",
        "SLOT_TABLES,redis,7.4 10.0.0 unstable,6.2.14 7.2.11"
    })
    void aFactHoldsForItsReleasesOnly(ServerFacts fact, String product, String holds, String fails) {
        assertThat(holds.split(" ", -1)).allMatch(version -> fact.holdsFor(new ServerBuild(product, version, true)));
        assertThat(fails.split(" ", -1)).noneMatch(version -> fact.holdsFor(new ServerBuild(product, version, true)));
    }

    @ParameterizedTest
    @CsvSource({
        "redis,7.2.4,valkey,8.0.1,true",
        "redis,7.4.0,valkey,9.0.0,false",
        "valkey,8.1.0,redis,7.2.0,true",
        "valkey,9.0.0,redis,8.6.0,false",
        "redis,8.6.0,redis,8.4.0,false",
        "redis,7.0.15,redis,8.6.0,true"
    })
    void valuesMoveOnlyToAServerThatKnowsTheirFormat(
            String from, String fromVersion, String to, String toVersion, boolean loads) {
        assertThat(ServerFacts.loadsValuesOf(
                        new ServerBuild(to, toVersion, true), new ServerBuild(from, fromVersion, true)))
                .isEqualTo(loads);
    }
}
