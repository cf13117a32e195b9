package dev.rkshard.heat;

import static dev.rkshard.heat.Sampled.scan;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Impostor;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What could not be sampled is unknown, and makes nothing else look out of line. */
class UnsampledNodesIT {
    @Test
    void aMasterWithoutFiguresIsUnknownWhateverItsReplicaSays() {
        try (TestCluster cluster = TestCluster.start(3, 1);
                Workload load = Workload.of(cluster, 3000, 9000, i -> List.of("GET", "k" + i))) {
            cluster.load(300, i -> List.of("SET", "k" + i, i));
            cluster.node(2).aclSetUser("default", "-info");

            JsonNode report = scan(cluster.seed());

            assertThat(report.at("/shards/2/opsPerSec").isNull()).isTrue();
            assertThat(report.at("/totals/opsPerSec").isNull()).isTrue();
            assertThat(report.get("findings")).isEmpty();
            assertThat(report.get("verdict").asText()).contains("not measured on " + cluster.address(2));
            assertThat(report.get("notes").toString()).contains("lower bounds");
        }
    }

    @Test
    void theCallsInsideAnUnheardMastersScriptsAreNoRequests() {
        String script = "for i = 1, 10 do redis.call('HINCRBY', KEYS[1], i, 1) end";
        try (TestCluster cluster = TestCluster.start(3, 0);
                Workload load = new Workload(
                        cluster,
                        IntStream.range(0, 3000)
                                .mapToObj(i -> new Workload.Call(
                                        cluster.indexOf("k" + i), List.of("EVAL", script, 1, "k" + i)))
                                .toList(),
                        10,
                        2000)) {
            cluster.node(0).aclSetUser("default", "-monitor");

            JsonNode report = scan(cluster.seed());

            assertThat(report.at("/shards/0/opsPerSec").isNull()).isTrue();
            assertThat(report.get("findings")).isEmpty();
        }
    }

    @Test
    void aCalmMasterThatIsSparedDoesNotStopAPlanByRequests() {
        try (TestCluster cluster = TestCluster.start(2, 0);
                Workload load = Workload.of(
                        cluster, 1000, 4000, i -> List.of("GET", i % 50 == 0 ? "{a}" : i % 2 == 0 ? "{b}" : "{c}"))) {
            cluster.node(1).setrange("{a}model", 400_000, "x");

            Run plan = Run.of("plan", "slots", "--by", "requests", "--heat-window", "1s", "--cluster", cluster.seed());

            assertThat(plan.expect(0).flowed()).contains(cluster.address(1) + " are known only in total");
            assertThat(Sampled.calls(cluster.node(1), "monitor")).isZero();
        }
    }

    @Test
    void aMissingReplicaLeavesItsShardUnknownWhereReplicasServeReads() {
        try (TestCluster cluster = TestCluster.start(2, 1);
                Impostor full = new Impostor(cluster.server(3).address())
                        .answer("client setname", "-ERR max number of clients reached\r\n");
                Workload masters = Workload.of(cluster, 1000, 2000, i -> List.of("GET", "k" + i))) {
            List<String> mapping = List.of("--map-address", cluster.address(3) + "=" + full.address());

            JsonNode quietReplicas = scan(cluster.seed(), mapping);
            assertThat(quietReplicas.at("/shards/1/opsPerSec").asDouble()).isPositive();
            assertThat(quietReplicas.at("/heat/sources").toString()).contains("lower bounds");

            List<Workload.Call> reads = List.of(
                    new Workload.Call(2, List.of("READONLY")),
                    new Workload.Call(2, List.of("GET", "{b}")),
                    new Workload.Call(3, List.of("READONLY")),
                    new Workload.Call(3, List.of("GET", "{a}")));
            try (Workload replicas = new Workload(cluster, reads, reads.size(), 12_000)) {
                JsonNode report = scan(cluster.seed(), mapping);

                assertThat(report.at("/shards/1/opsPerSec").isNull()).isTrue();
                assertThat(Nodes.texts(report.get("findings"), "code")).doesNotContain("skewed-shard");
            }
        }
    }
}
