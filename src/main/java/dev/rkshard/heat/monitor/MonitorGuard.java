package dev.rkshard.heat.monitor;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides, period by period through one window, whether MONITOR is needed and safe on a node, and then uses it. */
final class MonitorGuard implements AutoCloseable {
    static final String OVERRIDE = "; --heat monitor overrides this";

    /** Puts a key with 2% of a node's requests within 10% of its rate, 19 times out of 20. */
    private static final double LINES_NEEDED = 20_000;
    /** A longer window is to catch short waves, so it gets lines in proportion. */
    private static final double USUAL_WINDOW_SECONDS = 5;
    /** Formatting half a second's budget of lines takes the server at least this long. */
    private static final double SLOWED_STEP_MICROS = 5000;

    private final NodeWindow window;
    private final MonitorHistory history;
    private final RecentActivity recent;
    private final RequestAssembler assembler;
    private final double patience;
    private final boolean auto;
    private final Map<LoadLevel, Optional<String>> hazards = new EnumMap<>(LoadLevel.class);
    private LoadLevel load = LoadLevel.CALM;
    private @Nullable BurstTimer timer;
    private @Nullable MonitorBursts bursts;
    private @Nullable String ended;
    private boolean endedForGood;
    private @Nullable String hazard;
    private double secondsWaited;
    private boolean stillLooking;
    private long brokenBursts;

    MonitorGuard(NodeWindow window, MonitorHistory history, RequestAssembler assembler, double patience) {
        this.window = window;
        this.history = history;
        this.recent = history.recent;
        this.assembler = assembler;
        this.patience = patience;
        this.auto = window.setup.mode() == HeatMode.AUTO;
    }

    /** Takes up where the last window left off. */
    void start() {
        history.noteRole(window.soFar().before().isReplica());
        end(history.stopped);
        isTooCalm();
    }

    /** Listens for a part of the period if it should, and returns whether it should. */
    boolean period(double seconds, ServerInfo info) {
        if (ended != null || window.setup.mode() == HeatMode.LFU) {
            return false;
        }
        try {
            if (!isWanted(info) || (bursts == null && !begin(info))) {
                // What happens meanwhile will be in the node's history.
                hazards.values().removeIf(Optional::isEmpty);
                secondsWaited += load == LoadLevel.CALM && history.largest == null ? 0 : seconds;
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
                recent.markHeard();
                bursts.listen(seconds, recent.last());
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
    boolean isTooCalm() {
        load = recent.loadLevel(load != LoadLevel.CALM, Math.min(1, window.seconds / 2));
        return auto && load == LoadLevel.CALM && (history.largest == null || hazard != null);
    }

    private boolean isWanted(ServerInfo info) {
        Activity lately = recent.all();
        // Listening costs a full cache a connection and three histograms, which is too much for hearing nothing.
        if ((!window.isMaster() || (auto && info.isFull()))
                && lately.requests() == 0
                && !info.fields().isEmpty()) {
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
        String heavyStep = HeavyInput.heavyStep(recent.stretches(), info);
        String heavy = heavyStep != null ? heavyStep : overBudget(info);
        String why = heavy != null ? heavy : HeavyInput.largeWrites(recent.stretches(), info);
        if (why != null) {
            ended = (bursts == null ? "left out" : "stopped") + ", since " + why + OVERRIDE;
            endedForGood = heavy != null;
            return false;
        }
        Activity watched = recent.wasEverHeard() ? null : recent.watched();
        hazard = hazards.computeIfAbsent(
                        load,
                        now -> Optional.ofNullable(
                                MonitorHazards.find(window.connection(), info, now, history.largest, watched)))
                .orElse(null);
        stillLooking = bursts == null && recent.watched().seconds() < secondsToLook(info);
        return hazard == null && !stillLooking && (load != LoadLevel.CALM || history.largest != null);
    }

    private double secondsToLook(ServerInfo info) {
        if (!recent.wasEverHeard() && LongScripts.areWorthWaitingFor(info, recent.watched())) {
            return Math.min(patience, MonitorHazards.LOOK_FOR_HEAVY_STEPS.toMillis() / 1e3);
        }
        return MonitorHazards.hadLargeInput(info)
                ? Math.min(window.seconds / 2, MonitorHazards.LOOK_FOR_LARGE_WRITES.toMillis() / 1e3)
                : 0;
    }

    /** Dropping a burst ends what a pipeline costs, but not what a step does, nor does it give back memory in time. */
    private @Nullable String overBudget(ServerInfo info) {
        boolean dropped = sample().broken() > brokenBursts;
        brokenBursts = sample().broken();
        Activity last = recent.last();
        if (dropped && Math.max(last.scripts().microsEach(), last.transactions().microsEach()) >= SLOWED_STEP_MICROS) {
            return "a script or transaction overran a burst's budget, and MONITOR slowed it down";
        }
        return dropped && last.input() >= MonitorHazards.HUGE_BYTES && !MonitorHazards.hasRoomFor(last.input(), info)
                ? Units.bytes(last.input()) + " of input overran a burst's budget, and the node is short of memory"
                : null;
    }

    private boolean begin(ServerInfo info) {
        Burst.Target target = new Burst.Target(window.node, info.runId(), auto);
        timer = BurstTimer.arrange(window.setup.cluster(), target, info, window.shard.slots());
        if (timer == null && auto) {
            end("left out, since " + BurstTimer.NONE
                    + ". Where MONITOR alone is allowed, --heat monitor uses it all the same");
            return false;
        }
        Activity lately = recent.all();
        double neededPerSecond = LINES_NEEDED
                / Math.min(Math.max(window.seconds / 3, window.seconds - secondsWaited), USUAL_WINDOW_SECONDS);
        double share = auto && lately.requests() > 0 ? neededPerSecond * lately.seconds() / lately.requests() : 1;
        bursts = new MonitorBursts(window.setup.cluster(), target, assembler, timer, Math.min(1, share));
        return true;
    }

    /** Null if it never listened. */
    @Nullable
    MonitorBursts bursts() {
        return bursts;
    }

    /** All that its bursts have given so far. */
    MonitorCoverage.Sample sample() {
        return bursts == null ? MonitorCoverage.Sample.NONE : bursts.sample();
    }

    /** Why listening was cut short or could not begin, or null. */
    @Nullable
    String ended() {
        return ended;
    }

    /** The same, if it holds for later windows too. */
    @Nullable
    String endedForGood() {
        return endedForGood ? ended : null;
    }

    /** What the node's history said against listening, at the highest load where it said anything; or null. */
    @Nullable
    String hazard() {
        boolean tooSoon = stillLooking && (load != LoadLevel.CALM || history.largest != null);
        return hazards.values().stream()
                .flatMap(Optional::stream)
                .reduce((calmer, busier) -> busier)
                .orElse(tooSoon ? "it is too soon to tell whether the node's heavy commands go on" : null);
    }

    @Override
    public void close() {
        if (timer != null) {
            timer.close();
        }
    }
}
