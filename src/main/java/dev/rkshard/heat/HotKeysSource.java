package dev.rkshard.heat;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** HOTKEYS: the server's own account of the time and bytes of its costliest keys. A node has one run at a time, for all users. */
final class HotKeysSource implements TrafficSource {
    private static final int KEYS = 64;
    /** Tracking takes the server up to a microsecond a call, so this is 1.5% of a core. */
    private static final int CALLS_PER_SECOND = 15_000;

    /** A run cannot be stopped much sooner, and would tell little. */
    private static final double LEAST_SECONDS = 0.3;

    private static final String STARTED = "collection-start-time-unix-ms";
    private static final int REPLY_BYTES = 64 * 1024;

    private final NodeWindow window;
    private boolean tried;
    /** When the run that is ours began, by the server's clock. */
    private @Nullable Long ours;

    private double callsTracked;
    private Map<String, Reply> result = Map.of();
    private OwnLoad own = OwnLoad.NONE;
    private @Nullable String note;

    HotKeysSource(NodeWindow window) {
        this.window = window;
    }

    @Override
    public Heat.Kind kind() {
        return Heat.Kind.HOTKEYS;
    }

    @Override
    public double during(double seconds) {
        if (tried
                || !window.soFar().after().has(ServerFacts.HOTKEYS)
                || !window.hasWorkToExplain()
                || !window.hasRoomFor(REPLY_BYTES)) {
            return seconds;
        }
        tried = true;
        double callsPerSec = Math.max(
                window.soFar().clientCalls() / Math.max(0.1, window.soFar().seconds()),
                requireNonNullElse(window.soFar().after().number("instantaneous_ops_per_sec"), 0.0));
        if (callsPerSec * LEAST_SECONDS > CALLS_PER_SECOND * window.seconds) {
            note = "left out, since tracking " + Units.count(callsPerSec) + " calls a second would slow the node";
            return seconds;
        }
        Reply earlier = call(ReadCommand.HOTKEYS_GET);
        if (!earlier.isNil() && !earlier.isError()) {
            note = "left out, since somebody else's run or its results would be lost; HOTKEYS RESET clears them";
            return seconds;
        }
        // The server ends the run itself, should this process die.
        long duration = (long) Math.ceil(window.seconds - window.soFar().seconds()) + 1;
        if (earlier.isError()
                || call(ReadCommand.HOTKEYS_START, "METRICS", 2, "CPU", "NET", "COUNT", KEYS, "DURATION", duration)
                        .isError()) {
            note = "HOTKEYS is not available to this user";
        } else {
            ours = startOf(run());
        }
        return seconds;
    }

    @Override
    public void periodEnded(InfoDelta period) {
        callsTracked += ours == null ? 0 : period.clientCalls();
        if (callsTracked > CALLS_PER_SECOND * window.seconds) {
            end();
        }
    }

    /** Takes the results and removes them, unless somebody else has begun a run since. */
    @Override
    public void end() {
        Long started = ours;
        ours = null;
        Map<String, Reply> run = started == null ? Map.of() : run();
        if (started != null && started.equals(startOf(run))) {
            result = run;
            call(ReadCommand.HOTKEYS_STOP);
            call(ReadCommand.HOTKEYS_RESET);
        }
    }

    @Override
    public void close() {
        try {
            end();
        } catch (Failure e) {
            // The run ends by itself, and the node's own failure is in the report.
        }
    }

    private Map<String, Reply> run() {
        Reply reply = call(ReadCommand.HOTKEYS_GET);
        return reply.isNil() || reply.isError() || reply.asList().isEmpty()
                ? Map.of()
                : reply.asList().get(0).asMap();
    }

    private static @Nullable Long startOf(Map<String, Reply> run) {
        return run.containsKey(STARTED) ? requireNonNull(run.get(STARTED)).longOrNull() : null;
    }

    private Reply call(ReadCommand command, Object... arguments) {
        own = own.plus(new OwnLoad(1, 0, 0));
        return window.connection().call(command, arguments);
    }

    @Override
    public OwnLoad ownLoad() {
        return own;
    }

    @Override
    public void addTo(NodeTraffic node) {
        Reply millis = result.get("collection-duration-ms");
        if (millis == null || millis.asLong() <= 0) {
            if (note != null) {
                node.unused(kind(), note);
            }
            return;
        }
        double part =
                Math.min(1, (double) millis.asLong() / 1000 / window.soFar().seconds());
        node.used(
                kind(),
                part < 0.5 ? "it ran for " + Units.percent(part) + " of the window, since it slows each call" : null);
        Map<KeyName, Long> micros = byKey("by-cpu-time-us");
        Map<KeyName, Long> bytes = byKey("by-net-bytes");
        Stream.concat(micros.keySet().stream(), bytes.keySet().stream())
                .distinct()
                .filter(key -> window.setup.scope().includes(key, key.slot()))
                .forEach(key -> node.exact.add(new NodeWork.Exact(
                        null,
                        null,
                        new KeyId(0, key),
                        null,
                        0,
                        (double) micros.getOrDefault(key, 0L) / part,
                        (double) bytes.getOrDefault(key, 0L) / part,
                        true)));
    }

    private Map<KeyName, Long> byKey(String field) {
        List<Reply> pairs =
                result.containsKey(field) ? requireNonNull(result.get(field)).asList() : List.of();
        Map<KeyName, Long> amounts = new LinkedHashMap<>();
        for (int i = 0; i + 1 < pairs.size(); i += 2) {
            amounts.put(
                    KeyName.of(pairs.get(i).asBytes()).abbreviated(),
                    pairs.get(i + 1).asLong());
        }
        return amounts;
    }
}
