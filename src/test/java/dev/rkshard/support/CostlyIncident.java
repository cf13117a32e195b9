package dev.rkshard.support;

import java.time.Duration;
import java.util.List;

/** On one master, a costly command, a decoy with more requests and a channel. Key, channel and client have hostile names. */
public final class CostlyIncident implements AutoCloseable {
    public static final String KEY = "{q}</script><img src=x onerror=document.title='owned'>";
    public static final String DECOY = "{q}:switches";
    public static final String CHANNEL = "<svg onload=document.title='owned'>\033[2Jzorkmid";
    public static final String CLIENT = "<img/src/onerror=quux()>";
    /** The machine may be too busy to give a server much of a core. */
    public static final List<String> OPTIONS =
            List.of("--heat", "monitor", "--heat-window", "2s", "--max-cpu-gap", "3");

    public final TestCluster cluster = TestCluster.shared();
    public final String node = cluster.address(cluster.indexOf(KEY));
    private final List<Caller> callers;

    public CostlyIncident() {
        int master = cluster.indexOf(KEY);
        cluster.load(8000, i -> List.of("RPUSH", KEY, "task-%030d".formatted(i)));
        cluster.owner(DECOY).set(DECOY, "1");
        callers = List.of(
                Caller.of(cluster, master, "web", 400, Duration.ofMillis(10), "GET", DECOY),
                Caller.of(cluster, master, "news", 60, Duration.ofMillis(10), "PUBLISH", CHANNEL, "hi"),
                Caller.of(cluster, master, CLIENT, 5, Duration.ofMillis(1), "LPOS", KEY, "none"));
    }

    @Override
    public void close() {
        callers.forEach(Caller::close);
    }
}
