package dev.rkshard.heat.source;

import static java.util.Objects.requireNonNull;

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
    public final SamplingSetup setup;
    public final Topology.Shard shard;
    public final Address node;
    public final double seconds;

    private @Nullable NodeConnection connection;
    private @Nullable NodeFailure lost;
    private @Nullable InfoDelta soFar;
    private OwnLoad polls = OwnLoad.NONE;
    private long start;

    public NodeWindow(SamplingSetup setup, Topology.Shard shard, Address node, double seconds) {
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
