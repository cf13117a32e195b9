package dev.rkshard.heat;

import static dev.rkshard.heat.Sampled.calls;
import static dev.rkshard.heat.Sampled.isMonitored;
import static dev.rkshard.heat.Sampled.monitorNotes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Await;
import dev.rkshard.support.Impostor;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import dev.rkshard.support.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** MONITOR must not hurt the node, whatever becomes of rkshard. */
class MonitorSafetyIT {
    @Test
    void theServerEndsABurstWhileRkshardIsStopped() {
        TestCluster cluster = TestCluster.shared();
        try (Workload load = Workload.of(cluster, 100, 2000, i -> List.of("GET", "{b}" + i));
                Program watch =
                        Program.start(Map.of(), "watch", "--cluster", cluster.seed(), "--shard", cluster.seed())) {
            assertBurstEndsWhileStopped(watch, cluster.node(0));
        }
    }

    private static void assertBurstEndsWhileStopped(Program watch, Jedis node) {
        Await.until("rkshard is stopped in the middle of a burst", () -> {
            Program.signal(watch.process().pid(), "CONT");
            Await.until("a burst runs", () -> isMonitored(node));
            Program.signal(watch.process().pid(), "STOP");
            return isMonitored(node);
        });
        Await.until("the server has ended the burst", () -> !isMonitored(node));
        assertThat(watch.process().isAlive()).isTrue();
    }

    @Test
    void replicasCountTheirReadsButNotReplicatedWrites() {
        try (TestCluster cluster = TestCluster.start(1, 1)) {
            List<Workload.Call> calls = List.of(
                    new Workload.Call(1, List.of("READONLY")),
                    new Workload.Call(1, List.of("GET", "read")),
                    new Workload.Call(0, List.of("INCR", "written")));
            try (Workload load = new Workload(cluster, calls, calls.size(), 3000)) {
                JsonNode hot = cluster.scan("--heat", "auto", "--heat-window", "1500ms")
                        .expect(0)
                        .json()
                        .get("hotKeys");

                assertThat(Nodes.texts(hot, "key")).containsExactlyInAnyOrder("read", "written");
                assertThat(hot.at("/0/opsPerSec").asDouble())
                        .isCloseTo(hot.at("/1/opsPerSec").asDouble(), withinPercentage(20));
                try (Program watch = Program.start(Map.of(), "watch", "--cluster", cluster.seed())) {
                    assertBurstEndsWhileStopped(watch, cluster.node(1));
                }
            }
        }
    }

    @Test
    void behindABalancerNoOtherConnectionIsKilled() {
        try (Standalone master = new Standalone("--repl-diskless-sync-delay", "0");
                Standalone one = replicaOf(master);
                Standalone other = replicaOf(master);
                Impostor balancer =
                        new Impostor(one.server().address(), other.server().address())) {
            List<Jedis> applications = Stream.generate(one::connect).limit(60).toList();
            applications.forEach(Jedis::ping);

            for (String mode : List.of("auto", "monitor", "monitor")) {
                assertThat(monitorNotes(TestCluster.scanFrom(
                                        balancer.address().toString(), "--heat", mode, "--heat-window", "300ms")
                                .json()))
                        .contains("more than one server");
            }

            assertThat(applications)
                    .allSatisfy(client -> assertThat(client.ping()).isEqualTo("PONG"));
            assertThat(calls(one.client(), "client|kill") + calls(other.client(), "client|kill"))
                    .isZero();
            applications.forEach(Jedis::close);
        }
    }

    private static Standalone replicaOf(Standalone master) {
        Standalone replica = new Standalone();
        replica.client().replicaof("127.0.0.1", master.server().address().port());
        Await.until("it follows", () -> replica.client().info("replication").contains("master_link_status:up"));
        return replica;
    }

    @Test
    void anErrorEndsTheBursts() {
        try (Standalone server = new Standalone();
                Standalone successor = new Standalone("--repl-diskless-sync-delay", "0")) {
            CompletableFuture<Run> scan =
                    Await.inBackground(() -> server.scan("--heat", "monitor", "--heat-window", "2s"));
            Await.until("a burst runs", () -> isMonitored(server.client()));
            server.client().replicaof("127.0.0.1", successor.server().address().port());
            long before = calls(server.client(), "monitor");

            assertThat(scan.join().json().at("/heat/sources").toString()).containsAnyOf("broke off", "LOADING");
            assertThat(calls(server.client(), "monitor") - before).isLessThanOrEqualTo(1);
        }
    }

    @Test
    void burstsThatEndAtOnceKeepTheirPeriod() {
        try (Standalone server = new Standalone();
                Impostor hasty = new Impostor(server.server().address()).answer("wait", ":0\r\n")) {
            TestCluster.scanFrom(hasty.address().toString(), "--heat", "monitor", "--heat-window", "1s")
                    .expect(0);

            assertThat(calls(server.client(), "monitor")).isBetween(1L, 11L);
        }
    }

    @Test
    void largeWritesKeepMonitorOffUnlessItIsAskedFor() {
        try (TestCluster cluster = TestCluster.start(1, 0);
                Workload load = Workload.of(cluster, 1, 30, i -> List.of("SET", "blob", "v".repeat(1 << 20)))) {
            Await.until("the writer is under way", () -> load.sent() > 10);

            JsonNode auto = cluster.scan("--heat", "auto", "--heat-window", "1s")
                    .expect(0)
                    .json();
            assertThat(cluster.node(0).info("commandstats")).doesNotContain("cmdstat_monitor");
            assertThat(monitorNotes(auto)).contains("large writes");
            assertThat(auto.at("/heat/measured").asBoolean()).isFalse();

            JsonNode forced = cluster.scan("--heat", "monitor", "--heat-window", "1s")
                    .expect(0)
                    .json();
            assertThat(forced.at("/hotKeys/0/key").asText()).isEqualTo("blob");
        }
    }

    @Test
    void oneLargeWriteStopsMonitorOnThatNode() {
        try (Standalone server = new Standalone()) {
            CompletableFuture<Run> scan =
                    Await.inBackground(() -> server.scan("--heat", "auto", "--heat-window", "2s"));
            while (!scan.isDone()) {
                if (isMonitored(server.client())) {
                    server.client().set("blob", "v".repeat(300_000));
                }
                Await.pause(Duration.ofMillis(20));
            }

            assertThat(monitorNotes(scan.join().expect(0).json())).contains("over 256 KiB", "--heat monitor");
        }
    }

    @Test
    void withoutAWayToEndItOnlyAnExplicitRequestUsesMonitor() {
        try (Standalone server = new Standalone("--rename-command", "WAIT", "", "--rename-command", "XREAD", "")) {
            assertThat(monitorNotes(server.scan("--heat", "auto", "--heat-window", "200ms")
                            .expect(0)
                            .json()))
                    .contains("cannot be made to end it");
            assertThat(server.client().info("commandstats")).doesNotContain("cmdstat_monitor");

            assertThat(server.scan("--heat", "monitor", "--heat-window", "300ms")
                            .expect(0)
                            .json()
                            .at("/heat/measured")
                            .asBoolean())
                    .isTrue();
        }
    }

    @Test
    void lfuStandsInWhereMonitorIsDenied() {
        try (Standalone server =
                new Standalone("--maxmemory-policy", "allkeys-lfu", "--rename-command", "MONITOR", "")) {
            server.load(3000, i -> i < 100 ? List.of("SET", "k" + i, "text") : List.of("GET", "k7"));

            JsonNode report = server.scan("--heat", "auto", "--heat-window", "200ms")
                    .expect(0)
                    .json();

            assertThat(report.at("/hotKeys/0/key").asText()).isEqualTo("k7");
            assertThat(Nodes.one(report.at("/heat/sources"), "source", "lfu")
                            .get("used")
                            .asBoolean())
                    .isTrue();
        }
    }
}
