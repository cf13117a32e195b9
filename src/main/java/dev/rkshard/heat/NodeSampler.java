package dev.rkshard.heat;

import dev.rkshard.base.Failure;
import dev.rkshard.heat.monitor.MonitorHistory;
import dev.rkshard.heat.monitor.MonitorSource;
import dev.rkshard.heat.source.ClientDirectory;
import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.SamplingSetup;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.redis.NodeFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Samples one node, one window after another, with every source that it offers and can bear. */
final class NodeSampler {
    /** Each period has one INFO and at most one burst. Varying it keeps bursts out of step with periodic work. */
    private static final double LEAST_PERIOD_SECONDS = 0.1;

    private static final double LONGEST_PERIOD_SECONDS = 0.25;

    final MonitorHistory history = new MonitorHistory();

    private final SamplingSetup setup;
    private final Address node;
    private ClientDirectory clients = new ClientDirectory();
    private long keys;

    NodeSampler(SamplingSetup setup, Address node) {
        this.setup = setup;
        this.node = node;
    }

    /** Every source. Where two give the same figure, the better one comes first. */
    private List<TrafficSource> sources(NodeWindow window, MonitorSource monitor) {
        return List.of(
                new HotKeysSource(window),
                new ClientListSource(window),
                monitor,
                new InfoSource(window),
                new SlotStatsSource(window),
                new SlowLogSource(window, Heat.Kind.COMMANDLOG),
                new SlowLogSource(window, Heat.Kind.SLOWLOG));
    }

    /** Takes a short look at INFO. Returns whether the node can wait for a walk, which one that fails cannot. */
    boolean canWait(Topology.Shard shard) {
        try (NodeWindow look =
                new NodeWindow(setup, shard, node, MonitorSource.FIRST_LOOK_SECONDS, new ClientDirectory())) {
            look.start();
            // Two halves, so that one pipeline does not pass for load.
            for (int half = 0; half < 2; half++) {
                InfoDelta period = look.poll(look.seconds / 2, OwnLoad.NONE);
                if (!period.isKnown()) {
                    return false;
                }
                history.add(look, period);
            }
            keys = look.soFar().after().keys();
            return !history.isUrgent();
        } catch (Failure e) {
            return false;
        }
    }

    /** How many keys it had when last asked. */
    long keys() {
        return keys;
    }

    /** Samples for this long, of which it may spend {@code patience} on seeing whether MONITOR is safe. Failures become notes. */
    NodeSample sample(Topology.Shard shard, Duration length, Duration patience, Instant endBy) {
        clients = clients.next();
        NodeWindow window = new NodeWindow(setup, shard, node, length.toNanos() / 1e9, clients);
        MonitorSource monitor = new MonitorSource(window, history, patience.toNanos() / 1e9);
        List<TrafficSource> sources = new ArrayList<>(sources(window, monitor));
        try (window) {
            try {
                Instant begun = Instant.now();
                each(sources, TrafficSource::begin);
                window.start();
                keys = window.soFar().before().keys();
                // Ending takes about as many round trips as beginning.
                runPeriods(
                        window,
                        sources,
                        endBy.minus(Duration.between(begun, Instant.now()).abs()));
                each(sources, TrafficSource::end);
            } finally {
                sources.forEach(TrafficSource::close);
            }
            return new NodeSample(window, sources, false, monitor.awaitsWalk());
        } catch (Failure e) {
            history.interrupt();
            return NodeSample.failure(window, e.getMessage());
        }
    }

    private static void runPeriods(NodeWindow window, List<TrafficSource> sources, Instant endBy) {
        while (window.soFar().seconds() < window.seconds / (Instant.now().isAfter(endBy) ? 2 : 1)) {
            double left = window.seconds - window.soFar().seconds();
            double usual = ThreadLocalRandom.current().nextDouble(LEAST_PERIOD_SECONDS, LONGEST_PERIOD_SECONDS);
            double[] length = {left < usual + LEAST_PERIOD_SECONDS / 2 ? left : usual};
            each(sources, source -> length[0] = source.during(length[0]));
            try {
                InfoDelta period = window.poll(
                        length[0], sources.stream().map(TrafficSource::ownLoad).reduce(OwnLoad.NONE, OwnLoad::plus));
                each(sources, source -> source.periodEnded(period));
            } catch (NodeFailure e) {
                if (left > window.seconds / 2) {
                    throw e;
                }
                // Most of a window still tells its rates.
                return;
            }
        }
    }

    /** One source's trouble must not cost the others. */
    private static void each(List<TrafficSource> sources, Consumer<TrafficSource> step) {
        sources.replaceAll(source -> {
            try {
                step.accept(source);
                return source;
            } catch (NodeFailure e) {
                source.close();
                return new NodeSample.FailedSource(source.kind(), e.getMessage());
            }
        });
    }
}
