package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.Address;
import dev.rkshard.model.Failure;
import dev.rkshard.model.Heat;
import dev.rkshard.model.Rates;
import dev.rkshard.model.Scope;
import dev.rkshard.model.SlotStats;
import dev.rkshard.model.Topology;
import dev.rkshard.model.Traffic;
import dev.rkshard.model.Units;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Samples one node, one window after another, with every source that it offers and can bear. */
final class NodeSampler {
    private static final Duration FIRST_LOOK = Duration.ofMillis(150);
    /** Long enough to catch a client that writes a large value about once a second. */
    private static final Duration LOOK_FOR_LARGE_WRITES = Duration.ofMillis(1200);
    /** The most that ordinary commands are taken to bring in on average. */
    private static final int ORDINARY_COMMAND_BYTES = 512;
    /** A sample that was cut short before this many requests says too little. */
    private static final int USEFUL_REQUESTS = 200;
    /** With fewer keyed commands in a window, MONITOR may rightly have seen none. */
    private static final int TOO_MANY_TO_MISS = 50;

    /** What all the nodes of a cluster are sampled with. */
    record Setup(
            Cluster cluster, HeatMode mode, Scope scope, CommandTable commands, int nodes, Duration slowLogReach) {}

    private final Setup setup;
    private final Address node;
    private @Nullable InfoDelta lastWindow;
    private @Nullable String monitorStopped;
    private long newestSlowId = -1;

    NodeSampler(Setup setup, Address node) {
        this.setup = setup;
        this.node = node;
    }

    /** Samples for the window. The result adds itself to the cluster's traffic; failures become notes. */
    Consumer<TrafficBuilder> sample(Topology.Shard shard, Duration window) {
        try (NodeConnection connection = setup.cluster().open(node)) {
            return new Window(connection, shard, window).run()::addTo;
        } catch (Failure e) {
            lastWindow = null;
            return traffic -> {
                traffic.add(Heat.Source.unused(Heat.Kind.INFO, shard.name(), node.toString(), e.getMessage()));
                traffic.addShard(shard.name(), new Traffic.Shard(Rates.UNKNOWN, null, false));
            };
        }
    }

    /** One window on this node. */
    private final class Window {
        private final NodeConnection connection;
        private final Topology.Shard shard;
        private final double seconds;
        private final boolean master;
        private final @Nullable SlotCounters slotsBefore;
        private final ServerInfo infoBefore;
        private final long start;
        private final TrafficTally tally = new TrafficTally(setup.scope(), setup.nodes());
        private final RequestAssembler assembler;
        private @Nullable MonitorBursts bursts;
        private @Nullable String monitorNote;
        private long ownReads;
        private InfoDelta delta;
        private @Nullable Map<Integer, SlotStats.Usage> slotUsage;
        private @Nullable SlowLog slowLog;

        Window(NodeConnection connection, Topology.Shard shard, Duration window) {
            this.connection = connection;
            this.shard = shard;
            this.seconds = window.toNanos() / 1e9;
            this.master = shard.master().address().equals(node);
            this.slotsBefore = master && setup.cluster().topology().cluster()
                    ? SlotCounters.read(connection, shard.slots())
                    : null;
            this.infoBefore = ServerInfo.read(connection, "all");
            this.start = System.nanoTime();
            this.assembler = new RequestAssembler(setup.commands(), tally, !master);
            this.delta = new InfoDelta(infoBefore, infoBefore, seconds);
        }

        Window run() {
            if (setup.mode() != HeatMode.LFU) {
                monitorNote = monitorStopped != null ? monitorStopped : monitor();
            }
            delta = waitUntil(seconds);
            lastWindow = delta;
            SlotCounters slotsAfter = slotsBefore == null ? null : SlotCounters.read(connection, shard.slots());
            slotUsage =
                    slotsAfter == null || slotsBefore == null ? null : slotsAfter.since(slotsBefore, delta.seconds());
            double now = requireNonNullElse(delta.after().number("server_time_usec"), System.currentTimeMillis() * 1e3)
                    / 1e6;
            slowLog = SlowLog.read(
                    connection,
                    setup.commands(),
                    (long) (now - setup.slowLogReach().toMillis() / 1e3),
                    newestSlowId);
            newestSlowId = slowLog == null ? -1 : slowLog.newestId();
            return this;
        }

        private InfoDelta waitUntil(double secondsIntoWindow) {
            setup.cluster().cancellation().sleep(Duration.ofNanos((long) ((secondsIntoWindow - elapsed()) * 1e9)));
            return new InfoDelta(infoBefore, ServerInfo.read(connection, "all"), elapsed());
        }

        private double elapsed() {
            return (System.nanoTime() - start) / 1e9;
        }

        /** Returns why MONITOR was left out or cut short, or null. */
        private @Nullable String monitor() {
            InfoDelta recent =
                    lastWindow != null ? lastWindow : waitUntil(Math.min(seconds / 4, FIRST_LOOK.toMillis() / 1e3));
            if (!master && recent.isKnown() && reads(recent) == 0) {
                return null;
            }
            boolean auto = setup.mode() == HeatMode.AUTO;
            if (auto && lastWindow == null && hadLargeInput(recent) && !showsLargeWrites(recent)) {
                recent = waitUntil(Math.min(seconds / 2, LOOK_FOR_LARGE_WRITES.toMillis() / 1e3));
            }
            if (auto && showsLargeWrites(recent)) {
                return "left out, since INFO shows large writes and MONITOR would stall them; --heat monitor overrides this";
            }
            try (BurstTimer timer = BurstTimer.arrange(
                    setup.cluster(), new Burst.Target(node, infoBefore.runId(), auto), infoBefore, shard.slots())) {
                if (timer == null && auto) {
                    monitorStopped =
                            "left out, since the server cannot be made to end it; allow this user +monitor +wait, or on a replica +xread +client|id +client|kill. Where MONITOR alone is allowed, --heat monitor uses it all the same";
                    return monitorStopped;
                }
                MonitorBursts listening = new MonitorBursts(
                        setup.cluster(), new Burst.Target(node, infoBefore.runId(), auto), assembler, timer);
                bursts = listening;
                // Without counters, begin as if the node were busy.
                listening.listen(
                        seconds - elapsed(),
                        !recent.isKnown()
                                ? 20
                                : MonitorBursts.cost(
                                        requireNonNullElse(recent.perSec("total_commands_processed"), 0.0),
                                        requireNonNullElse(recent.perSec("total_net_input_bytes"), 0.0)));
                ownReads = timer == null ? 0 : timer.ownReads();
                monitorStopped = listening.stopped();
                return monitorStopped;
            } catch (NodeFailure e) {
                return e.getMessage();
            }
        }

        /** The server remembers its largest input buffer for some seconds, also after a bulk load has ended. */
        private boolean hadLargeInput(InfoDelta recent) {
            return requireNonNullElse(recent.after().number("client_recent_max_input_buffer"), 0.0)
                    > LineSplitter.LONGEST_KEPT;
        }

        private boolean showsLargeWrites(InfoDelta recent) {
            double input = requireNonNullElse(recent.perSec("total_net_input_bytes"), 0.0) * recent.seconds();
            double commands = requireNonNullElse(recent.perSec("total_commands_processed"), 0.0) * recent.seconds();
            double writes = recent.keyedCalls(setup.commands(), command -> command.writes() || command.isScript());
            double unexplained = input - commands * ORDINARY_COMMAND_BYTES;
            double perWrite = unexplained / Math.max(1, writes);
            return unexplained > LineSplitter.LONGEST_KEPT
                    && (hadLargeInput(recent) || perWrite > LineSplitter.LONGEST_KEPT / 2.0);
        }

        private double reads(InfoDelta over) {
            return over.keyedCalls(setup.commands(), command -> !command.writes());
        }

        void addTo(TrafficBuilder traffic) {
            double reads = Math.max(0, reads(delta) - ownReads);
            double writes = master ? delta.keyedCalls(setup.commands(), CommandTable.Entry::writes) : 0;
            Scale scale = addMonitor(traffic, reads + writes);
            Rates rates = Rates.UNKNOWN;
            if (scale != null) {
                tally.addTo(traffic, scale);
                rates = tally.rates(slot -> true, scale);
            } else if (delta.isKnown()
                    && setup.scope().match() == null
                    && shard.slots().minus(setup.scope().slots()).isEmpty()) {
                rates = new Rates(
                        (reads + writes) / delta.seconds(),
                        0.0,
                        reads / delta.seconds(),
                        writes / delta.seconds(),
                        null,
                        null);
            }
            if (master) {
                traffic.add(source(
                        Heat.Kind.INFO,
                        delta.isKnown() ? null : "INFO is not available to this user, or its counters were reset"));
                addSlotUsage(traffic, scale == null ? rates.opsPerSec() : null);
                traffic.add(
                        source(Heat.Kind.SLOWLOG, slowLog != null ? null : "SLOWLOG is not available to this user"));
            }
            if (slowLog != null) {
                traffic.addSlowCommands(slowLog.keys());
                rates = rates.withSlowCommands(slowLog.entries());
            }
            traffic.addShard(
                    shard.name(), new Traffic.Shard(rates, delta.isKnown() ? delta.load() : null, scale != null));
        }

        /** Returns how to scale the sample, or null if there is none worth using. */
        private @Nullable Scale addMonitor(TrafficBuilder traffic, double keyedCalls) {
            long seen = assembler.keyedLines();
            if (bursts != null && monitorNote == null && seen == 0 && keyedCalls >= TOO_MANY_TO_MISS) {
                monitorNote = "it showed none of the " + Units.count(keyedCalls) + " commands that INFO counted";
            }
            if (bursts == null || (monitorNote != null && seen < USEFUL_REQUESTS)) {
                if (monitorNote != null) {
                    traffic.add(source(Heat.Kind.MONITOR, monitorNote));
                }
                return null;
            }
            double share = Math.min(
                    1,
                    delta.isKnown() && seen > 0
                            ? seen / Math.max(1, keyedCalls)
                            : Math.max(1e-3, bursts.listenedSeconds()) / delta.seconds());
            String note = monitorNote != null || bursts.unreadableLines() == 0
                    ? monitorNote
                    : Units.count(bursts.unreadableLines(), "line") + " could not be read";
            traffic.add(new Heat.Source(
                    Heat.Kind.MONITOR, shard.name(), node.toString(), true, tally.requests(), share, note));
            return new Scale(delta.seconds(), share);
        }

        /** With {@code requestsToSpread}, MONITOR gave nothing, so the slots share the shard's requests by their input. */
        private void addSlotUsage(TrafficBuilder traffic, @Nullable Double requestsToSpread) {
            if (slotUsage == null) {
                return;
            }
            slotUsage.keySet().removeIf(slot -> !setup.scope().slots().contains(slot));
            traffic.addSlotUsage(slotUsage);
            traffic.add(new Heat.Source(
                    Heat.Kind.SLOT_STATS,
                    shard.name(),
                    node.toString(),
                    true,
                    null,
                    null,
                    requestsToSpread == null
                            ? null
                            : "each slot's requests are estimated from its share of the input bytes"));
            if (requestsToSpread != null) {
                double input = slotUsage.values().stream()
                        .mapToDouble(SlotStats.Usage::inputBytesPerSec)
                        .sum();
                slotUsage.forEach((slot, usage) -> traffic.addSlot(
                        slot,
                        new Rates(requestsToSpread * usage.inputBytesPerSec() / input, null, null, null, null, null)));
            }
        }

        private Heat.Source source(Heat.Kind kind, @Nullable String whyUnused) {
            return whyUnused == null
                    ? Heat.Source.used(kind, shard.name(), node.toString())
                    : Heat.Source.unused(kind, shard.name(), node.toString(), whyUnused);
        }
    }
}
