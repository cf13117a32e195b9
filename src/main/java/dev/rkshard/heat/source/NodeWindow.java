package dev.rkshard.heat.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One window on one node: the connection that its sources share, and the readings of INFO that cut it into periods. */
public final class NodeWindow implements AutoCloseable {
    private static final double NOTABLE_CPU = 0.1;
    private static final double NOTABLE_CALLS = 100;
    /** A first use of a command takes the server this much for its statistics. */
    private static final long HISTOGRAM_BYTES = 25_000;

    public final SamplingSetup setup;
    public final Topology.Shard shard;
    public final Address node;
    public final double seconds;
    public final ClientDirectory clients;

    private @Nullable NodeConnection connection;
    private @Nullable NodeFailure lost;
    private @Nullable InfoDelta soFar;
    private OwnLoad polls = OwnLoad.NONE;
    private long start;

    public NodeWindow(
            SamplingSetup setup, Topology.Shard shard, Address node, double seconds, ClientDirectory clients) {
        this.clients = clients;
        this.setup = setup;
        this.shard = shard;
        this.node = node;
        this.seconds = seconds;
    }

    public boolean isMaster() {
        return shard.master().address().equals(node);
    }

    /** A new one after a source has broken the last, unless the node itself has stopped answering. */
    public NodeConnection connection() {
        if (connection == null || connection.isClosed()) {
            if (lost != null) {
                throw lost;
            }
            connection = orLost(() -> setup.cluster().open(node));
        }
        return connection;
    }

    private <T> T orLost(Supplier<T> step) {
        try {
            return step.get();
        } catch (NodeFailure e) {
            lost = e;
            throw e;
        }
    }

    /** Takes the first reading. */
    public void start() {
        ServerInfo first = ServerInfo.readAll(connection());
        start = System.nanoTime();
        soFar = new InfoDelta(first, first, 0, OwnLoad.NONE);
    }

    /** Waits until a period of this length has passed since the last reading, takes the next, and returns the period. */
    public InfoDelta poll(double period, OwnLoad ofSources) {
        InfoDelta before = soFar();
        setup.cluster().cancellation().sleep(Duration.ofNanos((long) ((before.seconds() + period - elapsed()) * 1e9)));
        setup.cluster().cancellation().throwIfCancelled();
        ServerInfo now = orLost(() -> ServerInfo.readAll(connection()));
        polls = polls.plus(new OwnLoad(1, 0, before.after().bytes()));
        soFar = new InfoDelta(before.before(), now, elapsed(), polls.plus(ofSources));
        return new InfoDelta(
                before.after(),
                now,
                soFar.seconds() - before.seconds(),
                soFar.own().minus(before.own()));
    }

    private double elapsed() {
        return (System.nanoTime() - start) / 1e9;
    }

    /** From the first reading to the last. */
    public InfoDelta soFar() {
        return requireNonNull(soFar);
    }

    public CallCounts calls() {
        return CallCounts.of(soFar(), setup.commands(), isMaster());
    }

    /** INFO alone then shows that no key is hot. */
    public boolean isIdle() {
        return soFar().countsEachCommand() && calls().keyed() == 0;
    }

    /** Whether the node has done enough so far for sources that cost it something to be worth asking. */
    public boolean hasWorkToExplain() {
        InfoDelta delta = soFar();
        return delta.seconds() == 0
                ? requireNonNullElse(delta.after().number("instantaneous_ops_per_sec"), 0.0) >= 2 * NOTABLE_CALLS
                : delta.clientCalls() >= NOTABLE_CALLS * delta.seconds() || isWorking();
    }

    /** Whether its CPU is notable so far. */
    public boolean isWorking() {
        return requireNonNullElse(soFar().cpuSeconds(), 0.0) >= NOTABLE_CPU * Math.max(0.2, soFar().seconds());
    }

    /** Whether a reply of this size evicts nothing and refuses no write, or is a drop in what a working cache evicts anyway. */
    public boolean hasRoomFor(long replyBytes) {
        return soFar().after().freeMemory() >= (double) (2 * replyBytes + 4 * HISTOGRAM_BYTES)
                || (isWorking() && soFar().growth("evicted_keys") > 0);
    }

    public boolean coversEveryKey() {
        return setup.scope().covers(shard.slots());
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
        }
    }
}
