package dev.rkshard.plan.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Units;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class PlanClusterIT {
    private static List<Object> command(int i) {
        return i % 3 == 0
                ? List.of("SET", "{tenant:" + i % 5 + "}:" + i, "v".repeat(2000))
                : List.of("SET", "user:" + i, "v".repeat(300));
    }

    @Test
    void aStandaloneServerShardsAsPredicted() {
        try (LocalServer server = LocalServer.start(TestCluster.program(), List.of("--maxmemory", "64mb"));
                Jedis client =
                        new Jedis(server.address().host(), server.address().port())) {
            IntStream.range(0, 3000)
                    .mapToObj(PlanClusterIT::command)
                    .forEach(words -> client.set((String) words.get(1), (String) words.get(2)));
            List<Object> source = List.of("--cluster", server.address(), "--heat", "off", "--max-load", "100");

            JsonNode plan = Run.of("plan", "cluster", source, "--format", "json")
                    .expect(0)
                    .json();

            assertThat(plan.get("memoryPerMaster").asLong()).isEqualTo(64 * Units.MIB);
            assertThat(plan.get("opsPerSec").isNull()).isTrue();
            TestCluster cluster = TestCluster.shared();
            cluster.load(3000, PlanClusterIT::command);
            long heaviest = Nodes.list(cluster.scan().expect(0).json().get("shards")).stream()
                    .mapToLong(shard -> shard.get("bytes").asLong())
                    .max()
                    .orElseThrow();
            assertThat(heaviest)
                    .isCloseTo(
                            Nodes.one(plan.get("candidates"), "masters", 3)
                                    .get("bytesInEqualRanges")
                                    .asLong(),
                            withinPercentage(10));

            assertThat(Run.of("scan", source, "--format", "json")
                            .expect(0)
                            .json()
                            .get("sizing")
                            .asText())
                    .startsWith("3 masters (now 1)");
            Run tight = Run.of("plan", "cluster", source, "--memory", "2MiB", "--growth", "4")
                    .expect(0);
            assertThat(tight.flowed()).contains("No number of masters is enough", "Where more masters stop helping");
            assertThat(tight.out().lines()).allMatch(line -> line.length() <= 100);
            assertThat(Run.of("plan", "slots", source).expect(2).err()).contains("standalone", "plan cluster");
        }
    }
}
