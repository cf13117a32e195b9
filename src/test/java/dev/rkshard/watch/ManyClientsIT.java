package dev.rkshard.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rkshard.support.Caller;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class ManyClientsIT {
    @Test
    void oneListOfManyConnectionsServesLaterWindows() throws IOException {
        TestCluster cluster = TestCluster.shared();
        List<Jedis> idle = Stream.generate(() -> cluster.connect(0)).limit(600).toList();
        try (Caller web = Caller.of(cluster, 0, "web", 20, Duration.ofMillis(5), "PING")) {
            idle.forEach(client -> client.clientSetname("pool"));
            long before = lists(cluster);

            List<String> lines = Run.of("watch", "--cluster", cluster.seed(), "--heat-window", "500ms", "--count", 4)
                    .expect(0)
                    .out()
                    .lines()
                    .toList();

            JsonNode last = new ObjectMapper().readTree(lines.get(3));
            assertThat(Nodes.one(last.get("clients"), "name", "pool")
                            .get("connections")
                            .asInt())
                    .isEqualTo(600);
            assertThat(lists(cluster) - before).isOne();
        } finally {
            idle.forEach(Jedis::close);
        }
    }

    private static long lists(TestCluster cluster) {
        return cluster.node(0)
                .info("commandstats")
                .lines()
                .filter(line -> line.startsWith("cmdstat_client|list:"))
                .mapToLong(line -> Long.parseLong(line.split("[=,]", -1)[1]))
                .sum();
    }
}
