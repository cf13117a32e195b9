package dev.rkshard.write.slots;

import dev.rkshard.base.Printable;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.write.MoveCommand;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two dialects of atomic slot migration. */
enum AtomicJobs {
    REDIS {
        @Override
        Reply status(MasterConnection master) {
            return master.call(MoveCommand.CLUSTER_MIGRATION, "STATUS", "ALL");
        }

        @Override
        Reply start(MasterPair pair, List<Object> ranges) {
            return pair.target.call(
                    MoveCommand.CLUSTER_MIGRATION,
                    Stream.concat(Stream.of("IMPORT"), ranges.stream()).toArray());
        }

        @Override
        List<Job> list(MasterConnection master) {
            return jobs(master)
                    .map(job -> new Job(
                            text(job, "id"),
                            slots(job, "slots"),
                            // The target starts a failed import again.
                            !text(job, "state").matches("completed|canceled")
                                    && !(text(job, "state").equals("failed")
                                            && text(job, "operation").equals("migrate")),
                            text(job, "state").equals("completed"),
                            text(job, "last_error")))
                    .toList();
        }

        @Override
        MasterConnection driver(MasterPair pair) {
            return pair.target;
        }

        @Override
        void cancel(MasterPair pair, Job job) {
            pair.target.require(MoveCommand.CLUSTER_MIGRATION, "CANCEL", "ID", job.id());
        }
    },
    VALKEY {
        @Override
        Reply status(MasterConnection master) {
            return master.call(MoveCommand.CLUSTER_GETSLOTMIGRATIONS);
        }

        @Override
        Reply start(MasterPair pair, List<Object> ranges) {
            return pair.source.call(
                    MoveCommand.CLUSTER_MIGRATESLOTS,
                    Stream.of(List.of("SLOTSRANGE"), ranges, List.of("NODE", pair.target.id()))
                            .flatMap(List::stream)
                            .toArray());
        }

        @Override
        List<Job> list(MasterConnection master) {
            return jobs(master)
                    .map(job -> new Job(
                            text(job, "name"),
                            slots(job, "slot_ranges"),
                            !text(job, "state").matches("success|cancelled|failed"),
                            text(job, "state").equals("success"),
                            text(job, "message")))
                    .toList();
        }

        @Override
        MasterConnection driver(MasterPair pair) {
            return pair.source;
        }

        @Override
        void cancel(MasterPair pair, Job job) {
            // This cancels all that the source exports.
            if (list(pair.source).stream()
                    .filter(Job::running)
                    .map(Job::id)
                    .toList()
                    .equals(List.of(job.id()))) {
                pair.source.require(MoveCommand.CLUSTER_CANCELSLOTMIGRATIONS);
            }
        }
    };

    /** One migration of some slots, as a master remembers it. */
    record Job(String id, SlotSet slots, boolean running, boolean succeeded, String error) {}

    /** Null for a server without atomic migration. */
    static @Nullable AtomicJobs of(MasterConnection master) {
        if (ServerFacts.EXPORTS_SLOTS.holdsFor(master.build())) {
            return VALKEY;
        }
        return ServerFacts.IMPORTS_SLOTS.holdsFor(master.build()) ? REDIS : null;
    }

    /** {@code ranges} are pairs of a first and a last slot. */
    abstract Reply start(MasterPair pair, List<Object> ranges);

    abstract Reply status(MasterConnection master);

    abstract List<Job> list(MasterConnection master);

    /** The master that is told to start a job. */
    abstract MasterConnection driver(MasterPair pair);

    abstract void cancel(MasterPair pair, Job job);

    String howToCancel(Job job) {
        return this == REDIS
                ? "CLUSTER MIGRATION CANCEL ID " + job.id() + " on its target."
                : "CLUSTER CANCELSLOTMIGRATIONS on its source.";
    }

    /** None for a user who may not ask, and who therefore starts none. */
    Stream<Map<String, Reply>> jobs(MasterConnection master) {
        Reply reply = status(master);
        return reply.isCommandDenied()
                ? Stream.empty()
                : reply.asList().stream().map(Reply::asMap);
    }

    private static String text(Map<String, Reply> job, String field) {
        Reply value = job.get(field);
        return value == null || value.isNil() ? "" : Printable.of(value.asText().strip());
    }

    private static SlotSet slots(Map<String, Reply> job, String field) {
        return SlotSet.parse(text(job, field).replace(' ', ','));
    }
}
