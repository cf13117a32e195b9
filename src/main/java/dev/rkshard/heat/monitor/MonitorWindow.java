package dev.rkshard.heat.monitor;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.SamplingSetup;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides, period by period through one window, whether MONITOR is needed and safe on a node, and then uses it. */
public final class MonitorWindow implements AutoCloseable {
    public static final String OVERRIDE = "; --heat monitor overrides this";

    /** Puts a key with 2% of a node's requests within 10% of its rate, 19 times out of 20. */
    private static final double LINES_NEEDED = 20_000;
    /** A longer window is to catch short waves, so it gets lines in proportion. */
    private static final double USUAL_WINDOW_SECONDS = 5;
    /** Formatting half a second's budget of lines takes the server at least this long. */
    private static final double SLOWED_STEP_MICROS = 5000;

    /**
     * What is known of the node beyond this window.
     *
     * @param patience for how many seconds INFO may be watched for a hazard that its past hints at
     */
    public record Node(
            RecentActivity recent,
            SlotSet slots,
            boolean replica,
            @Nullable LargestValue largest,
            double patience) {}

    private final SamplingSetup setup;
    private final NodeConnection connection;
    private final Node node;
    private final RequestAssembler assembler;
    private final double windowSeconds;
    private final boolean auto;
    private final Map<LoadLevel, Optional<String>> hazards = new EnumMap<>(LoadLevel.class);
    private LoadLevel demand = LoadLevel.CALM;
    private @Nullable BurstTimer timer;
    private @Nullable MonitorBursts bursts;
    private @Nullable String ended;
    private boolean endedForGood;
    private @Nullable String hazard;
    private double secondsWaited;
    private boolean stillLooking;
    private long brokenBursts;

    /** With a reason {@code ended}, it will not listen. */
    public MonitorWindow(
            SamplingSetup setup,
            NodeConnection connection,
            Node node,
            RequestAssembler assembler,
            double windowSeconds,
            @Nullable String ended) {
        this.setup = setup;
        this.connection = connection;
        this.node = node;
        this.assembler = assembler;
        this.windowSeconds = windowSeconds;
        this.auto = setup.mode() == HeatMode.AUTO;
        this.ended = ended;
        this.endedForGood = ended != null;
    }

    /** Listens for a part of the period if it should, and returns whether it should. */
    public boolean period(double seconds, ServerInfo info) {
        if (ended != null || setup.mode() == HeatMode.LFU) {
            return false;
        }
        try {
            if (!isWanted(info) || (bursts == null && !begin(info))) {
                // What happens meanwhile will be in the node's history.
                hazards.values().removeIf(Optional::isEmpty);
                secondsWaited += demand == LoadLevel.CALM && node.largest() == null ? 0 : seconds;
                return false;
            }
        } catch (NodeFailure e) {
            ended = e.getMessage();
            return false;
        }
        listen(seconds);
        return true;
    }

    private void listen(double seconds) {
        try {
            if (bursts != null) {
                node.recent().markHeard();
                bursts.listen(seconds, node.recent().last());
                end(bursts.stopped());
            }
        } catch (NodeFailure e) {
            ended = e.getMessage();
        }
    }

    private void end(@Nullable String why) {
        ended = why;
        endedForGood = why != null;
    }

    /** Takes in the period that has just ended. Returns whether the node is calm, and may not be heard while it is. */
    public boolean isTooCalm() {
        demand = node.recent().demand(demand != LoadLevel.CALM, Math.min(1, windowSeconds / 2));
        return auto && demand == LoadLevel.CALM && (node.largest() == null || hazard != null);
    }

    private boolean isWanted(ServerInfo info) {
        Activity lately = node.recent().all();
        if (node.replica() && lately.requests() == 0 && !info.fields().isEmpty()) {
            return false;
        }
        String crash = MonitorHazards.crash(info);
        if (crash != null) {
            ended = "left out, since " + crash;
            return false;
        }
        if (!auto) {
            return true;
        }
        String heavyStep = HeavyInput.heavyStep(node.recent().stretches(), info);
        String heavy = heavyStep != null ? heavyStep : overBudget(info);
        String why =
                heavy != null ? heavy : HeavyInput.largeWrites(node.recent().stretches(), info);
        if (why != null) {
            ended = (bursts == null ? "left out" : "stopped") + ", since " + why + OVERRIDE;
            endedForGood = heavy != null;
            return false;
        }
        Activity watched = node.recent().wasEverHeard() ? null : node.recent().watched();
        hazard = hazards.computeIfAbsent(
                        demand,
                        now -> Optional.ofNullable(MonitorHazards.find(connection, info, now, node.largest(), watched)))
                .orElse(null);
        stillLooking = bursts == null && node.recent().watched().seconds() < secondsToLook(info);
        return hazard == null && !stillLooking && (demand != LoadLevel.CALM || node.largest() != null);
    }

    private double secondsToLook(ServerInfo info) {
        if (!node.recent().wasEverHeard()
                && LongScripts.areWorthWaitingFor(info, node.recent().watched())) {
            return Math.min(node.patience(), MonitorHazards.LOOK_FOR_HEAVY_STEPS.toMillis() / 1e3);
        }
        return MonitorHazards.hadLargeInput(info)
                ? Math.min(windowSeconds / 2, MonitorHazards.LOOK_FOR_LARGE_WRITES.toMillis() / 1e3)
                : 0;
    }

    /** Dropping a burst ends what a pipeline costs, but not what a step does, nor does it give back memory in time. */
    private @Nullable String overBudget(ServerInfo info) {
        boolean dropped = sample().broken() > brokenBursts;
        brokenBursts = sample().broken();
        Activity last = node.recent().last();
        if (dropped && Math.max(last.scripts().microsEach(), last.transactions().microsEach()) >= SLOWED_STEP_MICROS) {
            return "a script or transaction overran a burst's budget, and MONITOR slowed it down";
        }
        return dropped && last.input() >= MonitorHazards.HUGE_BYTES && !MonitorHazards.hasRoomFor(last.input(), info)
                ? Units.bytes(last.input()) + " of input overran a burst's budget, and the node is short of memory"
                : null;
    }

    private boolean begin(ServerInfo info) {
        Burst.Target target = new Burst.Target(connection.address(), info.runId(), auto);
        timer = BurstTimer.arrange(setup.cluster(), target, info, node.slots());
        if (timer == null && auto) {
            end("left out, since " + BurstTimer.NONE
                    + ". Where MONITOR alone is allowed, --heat monitor uses it all the same");
            return false;
        }
        Activity lately = node.recent().all();
        double neededPerSecond = LINES_NEEDED
                / Math.min(Math.max(windowSeconds / 3, windowSeconds - secondsWaited), USUAL_WINDOW_SECONDS);
        double share = auto && lately.requests() > 0 ? neededPerSecond * lately.seconds() / lately.requests() : 1;
        bursts = new MonitorBursts(setup.cluster(), target, assembler, timer, Math.min(1, share));
        return true;
    }

    /** Null if it never listened. */
    public @Nullable MonitorBursts bursts() {
        return bursts;
    }

    /** All that its bursts have given so far. */
    public MonitorCoverage.Sample sample() {
        return bursts == null
                ? MonitorCoverage.Sample.NONE
                : new MonitorCoverage.Sample(
                        bursts.listenedSeconds(), assembler.keyedLines(), bursts.lines(), bursts.broken());
    }

    public OwnLoad ownLoad() {
        return bursts == null ? OwnLoad.NONE : bursts.ownLoad();
    }

    /** Why listening was cut short or could not begin, or null. */
    public @Nullable String ended() {
        return ended;
    }

    /** The same, if it holds for later windows too. */
    public @Nullable String endedForGood() {
        return endedForGood ? ended : null;
    }

    /** What the node's history said against listening, at the greatest demand where it said anything; or null. */
    public @Nullable String hazard() {
        return hazards.values().stream()
                .flatMap(Optional::stream)
                .reduce((calmer, busier) -> busier)
                .orElse(
                        stillLooking && (demand != LoadLevel.CALM || node.largest() != null)
                                ? "it is too soon to tell whether the node's heavy commands go on"
                                : null);
    }

    @Override
    public void close() {
        if (timer != null) {
            timer.close();
        }
    }
}
