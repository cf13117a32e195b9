package dev.rkshard.heat.monitor;

import static dev.rkshard.heat.monitor.MonitorCoverage.Kind.CALM;
import static dev.rkshard.heat.monitor.MonitorCoverage.Kind.HEARD;
import static dev.rkshard.heat.monitor.MonitorCoverage.Kind.MISSED;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.CallCounts;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import org.jspecify.annotations.Nullable;

/** MONITOR through one window: turns what its bursts heard into rates, and into notes on what they could not hear. */
public final class MonitorSource implements TrafficSource {
    /** INFO is read twice in this time before MONITOR is thought of. */
    public static final double FIRST_LOOK_SECONDS = 0.2;

    /** A sample that was cut short before this many requests says too little. */
    private static final int USEFUL_REQUESTS = 200;

    /** With fewer keyed commands in a window, MONITOR may rightly have seen none. */
    private static final int TOO_MANY_TO_MISS = 50;

    /** Fewer calls than this, on a node that is mostly calm, are a ripple rather than a wave. */
    private static final int WAVE_CALLS = 1000;

    private static final double NEGLIGIBLE_SHARE = 0.05;

    private final NodeWindow window;
    private final MonitorHistory history;
    private final TrafficTally tally;
    private final MonitorGuard guard;
    private final MonitorCoverage coverage = new MonitorCoverage();
    private MonitorCoverage.Sample sampled = MonitorCoverage.Sample.NONE;
    private boolean firstLook;
    private boolean heard;

    /** For up to {@code patience} seconds, INFO may be watched for a hazard that the node's past hints at. */
    public MonitorSource(NodeWindow window, MonitorHistory history, double patience) {
        this.window = window;
        this.history = history;
        tally = new TrafficTally(window.setup.scope(), window.setup.nodes());
        guard = new MonitorGuard(
                window,
                history,
                new RequestAssembler(window.setup.commands(), tally, window.clients, !window.isMaster()),
                patience);
    }

    @Override
    public Heat.Kind kind() {
        return Heat.Kind.MONITOR;
    }

    @Override
    public double during(double seconds) {
        if (window.soFar().seconds() == 0) {
            guard.start();
        }
        firstLook = history.recent.isTooShort();
        heard = !firstLook && guard.period(seconds, window.soFar().after());
        return firstLook ? Math.min(window.seconds / 4, FIRST_LOOK_SECONDS) / 2 : seconds;
    }

    @Override
    public OwnLoad ownLoad() {
        MonitorBursts bursts = guard.bursts();
        return bursts == null ? OwnLoad.NONE : bursts.ownLoad();
    }

    @Override
    public void periodEnded(InfoDelta period) {
        history.add(window, period);
        boolean calm = guard.isTooCalm() && !firstLook;
        coverage.add(new MonitorCoverage.Period(
                heard ? HEARD : calm ? CALM : MISSED,
                period.seconds(),
                CallCounts.of(period, window.setup.commands(), window.isMaster()),
                guard.sample().minus(sampled)));
        sampled = guard.sample();
        coverage.endSecond(false).ifPresent(tally::endSecond);
    }

    @Override
    public void end() {
        coverage.endSecond(true).ifPresent(tally::endSecond);
        history.stopped = guard.endedForGood();
    }

    @Override
    public void close() {
        guard.close();
    }

    /** Whether the node had requests, and only the want of a walk kept them from being heard. */
    public boolean awaitsWalk() {
        return window.setup.mode() == HeatMode.AUTO
                && guard.ended() == null
                && guard.hazard() == null
                && heardLittleButCalm()
                && !window.isIdle();
    }

    private boolean heardLittleButCalm() {
        double whileHeard = coverage.calls(HEARD).all();
        double unheard = coverage.calls(CALM).plus(coverage.missedWave()).all();
        return guard.bursts() == null || (unheard > whileHeard && whileHeard < WAVE_CALLS);
    }

    @Override
    public void addTo(NodeTraffic node) {
        node.monitorLines = (double) guard.sample().lines();
        MonitorBursts bursts = guard.bursts();
        long seen = guard.sample().keyedLines();
        double seconds = window.soFar().seconds();
        double keyedCalls = coverage.calls(HEARD).keyed();
        String note = guard.ended();
        boolean usable =
                coverage.seconds(HEARD) > 0 && (note == null ? !heardLittleButCalm() : seen >= USEFUL_REQUESTS);
        boolean mostlyHeard = guard.sample().seconds() > seconds / 2;
        if (usable && seen == 0 && keyedCalls >= (mostlyHeard ? TOO_MANY_TO_MISS : 1)) {
            note = "it showed none of the " + Units.count(keyedCalls) + " commands that INFO counted";
            usable = false;
        }
        if (bursts == null || !usable) {
            note = note != null ? note : whyUnheard();
            if (note != null) {
                node.unused(kind(), note);
            }
            node.keysSampled = window.isIdle() && window.setup.mode() != HeatMode.LFU && guard.ended() == null;
            return;
        }
        double steadyShare = coverage.shareOfSteadyTraffic();
        // No key gets more than the counters allow.
        double share = Math.max(steadyShare, coverage.shareOfCalls());
        double covered = seconds - coverage.seconds(MISSED);
        SampleScale scale = new SampleScale(covered, share, share / steadyShare - 1, covered / seconds);
        String shard = window.shard.name();
        node.cluster.add(new Heat.Source(
                kind(),
                shard,
                window.node.toString(),
                true,
                tally.requests(),
                share,
                note != null ? note : limitation(bursts, scale)));
        tally.addTo(node.cluster, scale, window.isMaster() || node.cluster.hasKeysOf(shard));
        node.rates = window.coversEveryKey() ? withUnheardCalls(scale) : tally.total(scale);
        node.keysSampled = true;
        node.calls = tally.calls.calls();
        node.callsPerHeard =
                Math.max(scale.perSec() * seconds, coverage.callsPerLine() * seconds / coverage.seconds(HEARD));
    }

    /** The calls of batches that bursts missed, which must not be put down to the keys that they heard. */
    private CallCounts inMissedBatches(SampleScale scale) {
        return coverage.calls(HEARD).times(1 - coverage.shareOfCalls() / scale.sampledShare());
    }

    /** The node's requests in the whole window. */
    private Rates withUnheardCalls(SampleScale scale) {
        double seconds = window.soFar().seconds();
        CallCounts missed = coverage.missedWave();
        boolean countsWave = missed.keyed() > 0 && missed.tellsRequests();
        Rates counted =
                tally.total(countsWave ? new SampleScale(seconds, scale.sampledShare(), scale.doubt(), 1) : scale);
        CallCounts others =
                coverage.calls(CALM).plus(inMissedBatches(scale)).plus(countsWave ? missed : CallCounts.NONE);
        if (others.keyed() == 0) {
            return counted;
        }
        Rates sum = counted.plus(others.leastRates(seconds));
        return others.writes() > NEGLIGIBLE_SHARE * window.calls().writes()
                ? sum
                : new Rates(
                        sum.opsPerSec(),
                        sum.opsError(),
                        sum.readsPerSec(),
                        sum.writesPerSec(),
                        counted.writeBytesPerSec(),
                        null);
    }

    private @Nullable String limitation(MonitorBursts bursts, SampleScale scale) {
        double inBatches = inMissedBatches(scale).plus(coverage.missedWave()).all();
        if (inBatches > 2 * NEGLIGIBLE_SHARE * window.calls().all()) {
            return "it missed " + Units.count(inBatches)
                    + " calls that came in batches, so the rates of their keys are lower bounds";
        }
        double whileCalm = coverage.calls(CALM).all();
        if (whileCalm > NEGLIGIBLE_SHARE * window.calls().all()) {
            return "it listened only while the node was busy, so these are lower bounds without "
                    + Units.count(whileCalm) + " calls of the calm time";
        }
        return bursts.unreadableLines() == 0
                ? null
                : Units.count(bursts.unreadableLines(), "line") + " could not be read";
    }

    private String whyWait() {
        InfoDelta seen = window.soFar();
        if (seen.inputBytes() == null) {
            return "INFO would not show large writes";
        }
        return requireNonNullElse(seen.cpuSeconds(), 0.0) > RecentActivity.STRAINED_CPU * seen.seconds()
                ? "the node answered too slowly for so short a --heat-window"
                : "the node is calm";
    }

    /** Null if there was nothing to hear, or no wish to. */
    private @Nullable String whyUnheard() {
        String why = guard.hazard();
        if (why == null && awaitsWalk()) {
            LargestValue largest = history.largest;
            why = largest != null && !history.isClearedByWalk()
                    ? MonitorHazards.holds(largest.possible())
                    : whyWait()
                            + (largest == null
                                    ? ", and not all of its keys have been checked for large values"
                                    : ", and there was no time to hear it after the walk");
        }
        return why == null ? null : "left out, since " + why + MonitorGuard.OVERRIDE;
    }
}
