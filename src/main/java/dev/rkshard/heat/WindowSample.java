package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.heat.monitor.MonitorBursts;
import dev.rkshard.heat.monitor.MonitorCoverage;
import dev.rkshard.heat.monitor.MonitorHazards;
import dev.rkshard.heat.monitor.MonitorWindow;
import dev.rkshard.heat.monitor.SampleScale;
import dev.rkshard.heat.monitor.TrafficTally;
import dev.rkshard.heat.source.CallCounts;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.SamplingSetup;
import dev.rkshard.heat.source.TrafficBuilder;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.SlotUsage;
import dev.rkshard.model.traffic.Traffic;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns what one node's sources gave in one window into rates, and into notes on what they could not give. */
record WindowSample(
        SamplingSetup setup,
        NodeSampler sampler,
        Topology.Shard shard,
        Address node,
        InfoDelta delta,
        Heard heard,
        @Nullable Map<Integer, SlotUsage> slotUsage,
        @Nullable SlowLog slowLog)
        implements NodeSample {
    /** A sample that was cut short before this many requests says too little. */
    private static final int USEFUL_REQUESTS = 200;
    /** With fewer keyed commands in a window, MONITOR may rightly have seen none. */
    private static final int TOO_MANY_TO_MISS = 50;
    /** Fewer calls than this, on a node that is mostly calm, are a ripple rather than a wave. */
    private static final int WAVE_CALLS = 1000;

    private static final double NEGLIGIBLE_SHARE = 0.05;

    /** What MONITOR gave. */
    record Heard(MonitorWindow listening, TrafficTally tally, long keyedLines, MonitorCoverage coverage) {
        CallCounts whileCalm() {
            return coverage.calls(MonitorCoverage.Kind.CALM);
        }

        /** The calls of batches that bursts missed, which must not be put down to the keys that they heard. */
        CallCounts inMissedBatches(SampleScale scale) {
            return coverage.calls(MonitorCoverage.Kind.HEARD).times(1 - coverage.shareOfCalls() / scale.sampledShare());
        }
    }

    private boolean isMaster() {
        return shard.master().address().equals(node);
    }

    private CallCounts calls() {
        return CallCounts.of(delta, setup.commands(), isMaster());
    }

    /** INFO alone then shows that no key is hot. */
    private boolean isIdle() {
        return delta.countsEachCommand() && calls().keyed() == 0;
    }

    private boolean heardLittleButCalm() {
        double whileHeard = heard.coverage().calls(MonitorCoverage.Kind.HEARD).all();
        double unheard = heard.whileCalm().plus(heard.coverage().missedWave()).all();
        return heard.listening().bursts() == null || (unheard > whileHeard && whileHeard < WAVE_CALLS);
    }

    @Override
    public boolean awaitsWalk() {
        return setup.mode() == HeatMode.AUTO
                && heard.listening().ended() == null
                && heard.listening().hazard() == null
                && heardLittleButCalm()
                && !isIdle();
    }

    @Override
    public Traffic.Shard addTo(TrafficBuilder traffic) {
        SampleScale scale = addMonitor(traffic);
        boolean everyKey = setup.scope().covers(shard.slots());
        Rates rates = Rates.UNKNOWN;
        if (scale != null) {
            heard.tally().addTo(traffic, scale, isMaster() || traffic.hasKeysOf(shard.name()));
            rates = everyKey ? withUnheardCalls(scale) : heard.tally().rates(slot -> true, scale);
        } else if (isIdle()) {
            rates = Rates.ZERO;
        } else if (delta.countsEachCommand() && everyKey && calls().tellsRequests()) {
            rates = calls().leastRates(delta.seconds());
        }
        if (isMaster() || !delta.isKnown()) {
            traffic.add(source(
                    Heat.Kind.INFO,
                    delta.isKnown() ? null : "INFO is not available to this user, or its counters were reset"));
        }
        if (isMaster()) {
            addSlotUsage(traffic, scale == null ? rates.opsPerSec() : null);
            traffic.add(source(
                    Heat.Kind.SLOWLOG,
                    slowLog != null ? null : "SLOWLOG is not available to this user, or could not be read"));
        }
        if (slowLog != null) {
            traffic.addSlowCommands(slowLog.keys());
            rates = rates.withSlowCommands(slowLog.entries());
        }
        boolean nothingToHear =
                isIdle() && setup.mode() != HeatMode.LFU && heard.listening().ended() == null;
        return new Traffic.Shard(rates, delta.isKnown() ? delta.load() : null, scale != null || nothingToHear);
    }

    /** The node's requests in the whole window. */
    private Rates withUnheardCalls(SampleScale scale) {
        Rates sampled = heard.tally()
                .rates(slot -> true, new SampleScale(delta.seconds(), scale.sampledShare(), scale.doubt(), 1));
        CallCounts others = heard.whileCalm().plus(heard.inMissedBatches(scale));
        CallCounts missed = heard.coverage().missedWave();
        if (missed.keyed() > 0 && missed.tellsRequests()) {
            others = others.plus(missed);
        } else {
            sampled = heard.tally().rates(slot -> true, scale);
        }
        if (others.keyed() == 0) {
            return sampled;
        }
        Rates sum = sampled.plus(others.leastRates(delta.seconds()));
        return others.writes() > NEGLIGIBLE_SHARE * calls().writes()
                ? sum
                : new Rates(
                        sum.opsPerSec(),
                        sum.opsError(),
                        sum.readsPerSec(),
                        sum.writesPerSec(),
                        sampled.writeBytesPerSec(),
                        null);
    }

    /** Returns how to scale the sample, or null if there is none worth using. */
    private @Nullable SampleScale addMonitor(TrafficBuilder traffic) {
        MonitorBursts bursts = heard.listening().bursts();
        long seen = heard.keyedLines();
        MonitorCoverage coverage = heard.coverage();
        double keyedCalls = coverage.calls(MonitorCoverage.Kind.HEARD).keyed();
        String note = heard.listening().ended();
        boolean usable = coverage.seconds(MonitorCoverage.Kind.HEARD) > 0
                && (note == null ? !heardLittleButCalm() : seen >= USEFUL_REQUESTS);
        boolean mostlyHeard = bursts != null && bursts.listenedSeconds() > delta.seconds() / 2;
        if (usable && seen == 0 && keyedCalls >= (mostlyHeard ? TOO_MANY_TO_MISS : 1)) {
            note = "it showed none of the " + Units.count(keyedCalls) + " commands that INFO counted";
            usable = false;
        }
        if (bursts == null || !usable) {
            note = note != null ? note : whyUnheard();
            if (note != null) {
                traffic.add(source(Heat.Kind.MONITOR, note));
            }
            return null;
        }
        double steadyShare = coverage.shareOfSteadyTraffic();
        // No key gets more than the counters allow.
        double share = Math.max(steadyShare, coverage.shareOfCalls());
        double seconds = delta.seconds() - coverage.seconds(MonitorCoverage.Kind.MISSED);
        SampleScale scale = new SampleScale(seconds, share, share / steadyShare - 1, seconds / delta.seconds());
        traffic.add(new Heat.Source(
                Heat.Kind.MONITOR,
                shard.name(),
                node.toString(),
                true,
                heard.tally().requests(),
                share,
                note != null ? note : limitation(bursts, scale)));
        return scale;
    }

    private @Nullable String limitation(MonitorBursts bursts, SampleScale scale) {
        double inBatches =
                heard.inMissedBatches(scale).plus(heard.coverage().missedWave()).all();
        if (inBatches > 2 * NEGLIGIBLE_SHARE * calls().all()) {
            return "it missed " + Units.count(inBatches)
                    + " calls that came in batches, so the rates of their keys are lower bounds";
        }
        if (heard.whileCalm().all() > NEGLIGIBLE_SHARE * calls().all()) {
            return "it listened only while the node was busy, so these are lower bounds without "
                    + Units.count(heard.whileCalm().all()) + " calls of the calm time";
        }
        return bursts.unreadableLines() == 0
                ? null
                : Units.count(bursts.unreadableLines(), "line") + " could not be read";
    }

    /** Null if there was nothing to hear, or no wish to. */
    private @Nullable String whyUnheard() {
        if (heard.listening().ended() != null) {
            return heard.listening().ended();
        }
        String why = heard.listening().hazard();
        if (why == null && awaitsWalk()) {
            LargestValue largest = sampler.largest();
            why = largest != null && largest.possible() >= MonitorHazards.LARGE_BYTES
                    ? MonitorHazards.holds(largest.possible())
                    : (delta.inputBytes() == null ? "INFO would not show large writes" : "the node is calm")
                            + (largest == null
                                    ? ", and not all of its keys have been checked for large values"
                                    : ", and there was no time to hear it after the walk");
        }
        return why == null ? null : "left out, since " + why + MonitorWindow.OVERRIDE;
    }

    /** With {@code requestsToSpread}, MONITOR gave nothing, so the slots share the shard's requests by their input. */
    private void addSlotUsage(TrafficBuilder traffic, @Nullable Double requestsToSpread) {
        if (slotUsage == null) {
            return;
        }
        slotUsage.keySet().removeIf(slot -> !setup.scope().slots().contains(slot));
        traffic.addSlotUsage(slotUsage);
        double input =
                slotUsage.values().stream().mapToDouble(WindowSample::input).sum();
        double requests = input > 0 ? requireNonNullElse(requestsToSpread, 0.0) : 0;
        traffic.add(new Heat.Source(
                Heat.Kind.SLOT_STATS,
                shard.name(),
                node.toString(),
                true,
                null,
                null,
                requests > 0 ? "each slot's requests are estimated from its share of the input bytes" : null));
        if (requests > 0) {
            slotUsage.forEach((slot, usage) ->
                    traffic.addSlot(slot, new Rates(requests * input(usage) / input, null, null, null, null, null)));
        }
    }

    private static double input(SlotUsage usage) {
        return requireNonNullElse(usage.inputBytesPerSec(), 0.0);
    }

    private Heat.Source source(Heat.Kind kind, @Nullable String whyUnused) {
        return whyUnused == null
                ? Heat.Source.used(kind, shard.name(), node.toString())
                : Heat.Source.unused(kind, shard.name(), node.toString(), whyUnused);
    }
}
