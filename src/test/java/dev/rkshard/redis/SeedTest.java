package dev.rkshard.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SeedTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "host|host:6379",
                "a:1, b:2,|a:1 b:2",
                "[::1]:7001|[::1]:7001",
                "::1:7001|[::1]:7001",
                "REDIS://h:1/0|h:1",
                "redis://u:p,@w@h:1,rediss://[fe80::1]:2,c:3|h:1 [fe80::1]:2 c:3"
            })
    void readsAddressesAndUrls(String text, String addresses) {
        assertThat(Seed.parseAll(text).stream()
                        .map(seed -> seed.address().toString())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(addresses);
    }

    @Test
    void decodesTheLoginOfAUrl() {
        Seed seed = Seed.parseAll("rediss://ops:p%40ss+w:rd@h:1").get(0);

        assertThat(List.of(
                        seed.tls(),
                        seed.credentials().user(),
                        seed.credentials().password()))
                .containsExactly(true, "ops", "p@ss+w:rd");
        assertThat(seed.toString()).doesNotContain("w:rd");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secret@h:1",
                "redis://:secret%zz@h:1",
                "http://:secret@h:1",
                "redis://:secret@h:99999",
                "redis://:secret"
            })
    void errorsDoNotRepeatWhatMayBeAPassword(String text) {
        assertThatThrownBy(() -> Seed.parseAll(text))
                .isInstanceOf(Failure.class)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void anEmptyHostInTheTopologyIsTheHostThatWasAsked() {
        Topology topology = ClusterNodes.parse("""
                a :7001@17001 myself,master - 0 0 1 connected 0-99 [100-<-b]
                b 2001:db8::2:7002@17002,db2.example master - 0 0 2 connected 100-16383
                c 10.0.0.3:7003@17003 master,fail - 0 0 3 disconnected
                """, "asked", false).topology();

        assertThat(topology.shards().stream().map(Topology.Shard::name))
                .containsExactly("asked:7001", "[2001:db8::2]:7002");
    }
}
