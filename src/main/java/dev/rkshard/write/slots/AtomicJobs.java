package dev.rkshard.write.slots;

import dev.rkshard.base.Printable;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The two dialects of atomic slot migration. */
enum AtomicJobs {
    REDIS,
    VALKEY;

    /** One migration of some slots, as a master remembers it. */
    record Job(String id, SlotSet slots, boolean running, boolean succeeded, String error) {}

    /** Null for a server without atomic migration. */
    static @Nullable AtomicJobs of(MasterConnection master) {
        if (ServerFacts.EXPORTS_SLOTS.holdsFor(master.build)) {
            return VALKEY;
        }
        return ServerFacts.IMPORTS_SLOTS.holdsFor(master.build) ? REDIS : null;
    }

    /** {@code ranges} are pairs of a first and a last slot. */
    Reply start(MasterPair pair, List<Object> ranges) {
        List<Object> arguments = new ArrayList<>(List.of(this == REDIS ? "IMPORT" : "SLOTSRANGE"));
        arguments.addAll(ranges);
        if (this == REDIS) {
            return pair.target.call(MoveCommand.CLUSTER_MIGRATION, arguments.toArray());
        }
        Collections.addAll(arguments, "NODE", pair.target.id);
        return pair.source.call(MoveCommand.CLUSTER_MIGRATESLOTS, arguments.toArray());
    }

    Reply status(MasterConnection master) {
        return this == REDIS
                ? master.call(MoveCommand.CLUSTER_MIGRATION, "STATUS", "ALL")
                : master.call(MoveCommand.CLUSTER_GETSLOTMIGRATIONS);
    }

    /** None for a user who may not ask, and who therefore starts none. */
    List<Job> list(MasterConnection master) {
        Reply reply = status(master);
        return reply.isCommandDenied()
                ? List.of()
                : reply.asList().stream().map(job -> parse(job.asMap())).toList();
    }

    private Job parse(Map<String, Reply> job) {
        String state = text(job, "state");
        if (this == VALKEY) {
            boolean running = !state.matches("success|cancelled|failed");
            boolean succeeded = state.equals("success");
            return new Job(text(job, "name"), slots(job, "slot_ranges"), running, succeeded, text(job, "message"));
        }
        // The target starts a failed import again.
        boolean ended = state.matches("completed|canceled")
                || (state.equals("failed") && text(job, "operation").equals("migrate"));
        return new Job(
                text(job, "id"), slots(job, "slots"), !ended, state.equals("completed"), text(job, "last_error"));
    }

    /** The master that is told to start a job. */
    MasterConnection driver(MasterPair pair) {
        return this == REDIS ? pair.target : pair.source;
    }

    void cancel(MasterPair pair, Job job) {
        if (this == REDIS) {
            pair.target.require(MoveCommand.CLUSTER_MIGRATION, "CANCEL", "ID", job.id());
            return;
        }
        // This cancels all that the source exports.
        List<String> running =
                list(pair.source).stream().filter(Job::running).map(Job::id).toList();
        if (running.equals(List.of(job.id()))) {
            pair.source.require(MoveCommand.CLUSTER_CANCELSLOTMIGRATIONS);
        }
    }

    String howToCancel(Job job) {
        return this == REDIS
                ? "CLUSTER MIGRATION CANCEL ID " + job.id() + " on its target."
                : "CLUSTER CANCELSLOTMIGRATIONS on its source.";
    }

    private static String text(Map<String, Reply> job, String field) {
        Reply value = job.get(field);
        return value == null || value.isNil() ? "" : Printable.of(value.asText().strip());
    }

    private static SlotSet slots(Map<String, Reply> job, String field) {
        return SlotSet.parse(text(job, field).replace(' ', ','));
    }
}
