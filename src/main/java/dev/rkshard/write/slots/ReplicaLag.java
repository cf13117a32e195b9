package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Holds moves back while a target's replica falls behind: the source has dropped the keys, so a failover would lose them. */
final class ReplicaLag {
    /** Replicas report their offsets once a second. */
    private static final Duration ALLOWED = Duration.ofMillis(1500);

    private record Mark(long nanos, double offset) {}

    private final Map<String, Mark> marks = new HashMap<>();

    void requireCaughtUp(MasterConnection target) {
        Mark mark = marks.get(target.id);
        if (mark != null && System.nanoTime() - mark.nanos() < ALLOWED.toNanos()) {
            return;
        }
        ServerInfo info = target.info("replication");
        double offset = requireNonNullElse(info.number("master_repl_offset"), 0.0);
        if (mark != null
                && info.fields().keySet().stream()
                        .filter(field ->
                                field.matches("slave\\d+") && info.text(field).contains("state=online"))
                        .anyMatch(replica -> info.part(replica, "offset") < Math.min(offset, mark.offset()))) {
            throw NodeFailure.passing("A replica of " + target + " is falling behind.");
        }
        marks.put(target.id, new Mark(System.nanoTime(), offset));
    }
}
