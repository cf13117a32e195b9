package dev.rkshard.heat;

import dev.rkshard.base.Failure;
import dev.rkshard.heat.monitor.Activity;
import dev.rkshard.heat.monitor.MonitorCoverage;
import dev.rkshard.heat.monitor.MonitorHazards;
import dev.rkshard.heat.monitor.MonitorWindow;
import dev.rkshard.heat.monitor.RecentActivity;
import dev.rkshard.heat.monitor.RequestAssembler;
import dev.rkshard.heat.monitor.TrafficTally;
import dev.rkshard.heat.source.CallCounts;
import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.SamplingSetup;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.traffic.SlotUsage;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Samples one node, one window after another, with every source that it offers and can bear. */
final class NodeSampler {
    private static final double FIRST_LOOK_SECONDS = 0.2;
    /** Each period has one INFO and at most one burst. Varying it keeps bursts out of step with periodic work. */
    private static final double LEAST_PERIOD_SECONDS = 0.1;

    private static final double LONGEST_PERIOD_SECONDS = 0.25;

    private final SamplingSetup setup;
    private final Address node;
    private final RecentActivity recent = new RecentActivity();
    private @Nullable LargestValue largest;
    private @Nullable String monitorStopped;
    private boolean wasReplica;
    private long keys;
    private long slowIdBeforeWindow = -1;
    private long newestSlowId = -1;

    NodeSampler(SamplingSetup setup, Address node) {
        this.setup = setup;
        this.node = node;
    }

    /** Takes a short look at INFO. Returns whether the node can wait for a walk, which one that fails cannot. */
    boolean canWait(Topology.Shard shard) {
        try (NodeConnection connection = setup.cluster().open(node)) {
            ServerInfo before = ServerInfo.readAll(connection);
            // Two halves, so that one pipeline does not pass for load.
            for (int half = 0; half < 2; half++) {
                long start = System.nanoTime();
                sleep(FIRST_LOOK_SECONDS / 2);
                InfoDelta look = new InfoDelta(
                        before, ServerInfo.readAll(connection), secondsSince(start), new OwnLoad(1, 0, before.bytes()));
                if (!look.isKnown()) {
                    return false;
                }
                recent.add(Activity.of(look, setup.commands(), !isMaster(shard)));
                before = look.after();
            }
            keys = before.keys();
            return !recent.demand(false, 0).isUrgent();
        } catch (Failure e) {
            return false;
        }
    }

    /** How many keys it had when last asked. */
    long keys() {
        return keys;
    }

    /** Its shard has been walked since the last window. */
    void walked(LargestValue found) {
        largest = found;
        recent.clear();
    }

    /** What a walk found, or null if there was none. */
    @Nullable
    LargestValue largest() {
        return largest;
    }

    /** Has the next window count the slow commands of the last one, which it is to replace. */
    void rewind() {
        newestSlowId = slowIdBeforeWindow;
    }

    /** Samples for the window, of which it may spend {@code patience} on seeing whether MONITOR is safe. Failures become notes. */
    NodeSample sample(Topology.Shard shard, Duration window, Duration patience) {
        try (NodeConnection connection = setup.cluster().open(node)) {
            return sample(connection, shard, window.toNanos() / 1e9, patience.toNanos() / 1e9);
        } catch (Failure e) {
            recent.clear();
            return new NodeSample.Failed(shard, node, String.valueOf(e.getMessage()));
        }
    }

    private NodeSample sample(NodeConnection connection, Topology.Shard shard, double seconds, double patience) {
        boolean master = isMaster(shard);
        SlotCounters slotsBefore = master && setup.cluster().topology().cluster()
                ? unlessItFails(() -> SlotCounters.read(connection, shard.slots()))
                : null;
        ServerInfo first = ServerInfo.readAll(connection);
        // A node that changed its role may well allow what it refused.
        monitorStopped = first.isReplica() == wasReplica ? monitorStopped : null;
        wasReplica = first.isReplica();
        keys = first.keys();
        TrafficTally tally = new TrafficTally(setup.scope(), setup.nodes());
        RequestAssembler assembler = new RequestAssembler(setup.commands(), tally, !master);
        MonitorWindow.Node known = new MonitorWindow.Node(recent, shard.slots(), !master, largest, patience);
        try (MonitorWindow listening =
                new MonitorWindow(setup, connection, known, assembler, seconds, monitorStopped)) {
            Polling polling = new Polling(connection, first, listening, master);
            polling.run(seconds);
            monitorStopped = listening.endedForGood();
            InfoDelta delta = polling.sinceStart();
            SlotCounters slotsAfter =
                    slotsBefore == null ? null : unlessItFails(() -> SlotCounters.read(connection, shard.slots()));
            Map<Integer, SlotUsage> slotUsage =
                    slotsAfter == null || slotsBefore == null ? null : slotsAfter.since(slotsBefore, delta.seconds());
            return new WindowSample(
                    setup,
                    this,
                    shard,
                    node,
                    delta,
                    new WindowSample.Heard(listening, tally, assembler.keyedLines(), polling.coverage),
                    slotUsage,
                    slowLog(connection, delta.after()));
        }
    }

    private @Nullable SlowLog slowLog(NodeConnection connection, ServerInfo info) {
        long since = MonitorHazards.epochSecond(info) - setup.slowLogReach().toSeconds();
        slowIdBeforeWindow = newestSlowId;
        SlowLog log = unlessItFails(() -> SlowLog.read(connection, setup.commands(), since, newestSlowId));
        newestSlowId = log == null ? newestSlowId : log.newestId();
        return log;
    }

    /** One source's trouble must not cost the others. */
    private static <T> @Nullable T unlessItFails(Supplier<@Nullable T> source) {
        try {
            return source.get();
        } catch (NodeFailure e) {
            return null;
        }
    }

    private boolean isMaster(Topology.Shard shard) {
        return shard.master().address().equals(node);
    }

    private void sleep(double seconds) {
        setup.cluster().cancellation().sleep(Duration.ofNanos((long) (seconds * 1e9)));
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    /** Reads INFO period by period through one window, and lets MONITOR have its turn in each. */
    private final class Polling {
        private final NodeConnection connection;
        private final ServerInfo first;
        private final MonitorWindow listening;
        private final boolean master;
        private final long start = System.nanoTime();
        private ServerInfo last;
        private double lastAt;
        private OwnLoad polls = OwnLoad.NONE;
        private OwnLoad own = OwnLoad.NONE;
        private final MonitorCoverage coverage = new MonitorCoverage();
        private MonitorCoverage.Sample sampled = MonitorCoverage.Sample.NONE;

        Polling(NodeConnection connection, ServerInfo first, MonitorWindow listening, boolean master) {
            this.connection = connection;
            this.first = first;
            this.listening = listening;
            this.master = master;
            this.last = first;
        }

        void run(double seconds) {
            listening.isTooCalm();
            while (lastAt < seconds) {
                double left = seconds - lastAt;
                double period = ThreadLocalRandom.current().nextDouble(LEAST_PERIOD_SECONDS, LONGEST_PERIOD_SECONDS);
                period = left < period + LEAST_PERIOD_SECONDS / 2 ? left : period;
                boolean heard = false;
                boolean firstLook = recent.isTooShort();
                if (firstLook) {
                    period = Math.min(seconds / 4, FIRST_LOOK_SECONDS) / 2;
                } else {
                    heard = listening.period(period, last);
                }
                sleep(lastAt + period - secondsSince(start));
                try {
                    poll(heard, firstLook);
                } catch (NodeFailure e) {
                    if (lastAt < seconds / 2) {
                        throw e;
                    }
                    // Most of a window still tells its rates.
                    return;
                }
            }
        }

        private void poll(boolean heard, boolean firstLook) {
            setup.cluster().cancellation().throwIfCancelled();
            ServerInfo now = ServerInfo.readAll(connection);
            double at = secondsSince(start);
            polls = polls.plus(new OwnLoad(1, 0, last.bytes()));
            OwnLoad ownNow = polls.plus(listening.ownLoad());
            InfoDelta period = new InfoDelta(last, now, at - lastAt, ownNow.minus(own));
            recent.add(Activity.of(period, setup.commands(), !master));
            boolean calm = listening.isTooCalm() && !firstLook;
            MonitorCoverage.Sample sampledNow = listening.sample();
            coverage.add(new MonitorCoverage.Period(
                    heard ? MonitorCoverage.Kind.HEARD : calm ? MonitorCoverage.Kind.CALM : MonitorCoverage.Kind.MISSED,
                    period.seconds(),
                    CallCounts.of(period, setup.commands(), master),
                    sampledNow.minus(sampled)));
            sampled = sampledNow;
            last = now;
            lastAt = at;
            own = ownNow;
        }

        InfoDelta sinceStart() {
            return new InfoDelta(first, last, lastAt, own);
        }
    }
}
