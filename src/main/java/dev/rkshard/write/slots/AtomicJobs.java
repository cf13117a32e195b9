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
        Reply status(Master master) {
            return master.call(MoveCommand.CLUSTER_MIGRATION, "STATUS", "ALL");
        }

        @Override
        Reply start(Route route, List<Object> ranges) {
            return route.target.call(
                    MoveCommand.CLUSTER_MIGRATION,
                    Stream.concat(Stream.of("IMPORT"), ranges.stream()).toArray());
        }

        @Override
        List<Job> list(Master master) {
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
        Master driver(Route route) {
            return route.target;
        }

        @Override
        void cancel(Route route, Job job) {
            route.target.require(MoveCommand.CLUSTER_MIGRATION, "CANCEL", "ID", job.id());
        }
    },
    VALKEY {
        @Override
        Reply status(Master master) {
            return master.call(MoveCommand.CLUSTER_GETSLOTMIGRATIONS);
        }

        @Override
        Reply start(Route route, List<Object> ranges) {
            return route.source.call(
                    MoveCommand.CLUSTER_MIGRATESLOTS,
                    Stream.of(List.of("SLOTSRANGE"), ranges, List.of("NODE", route.target.id()))
                            .flatMap(List::stream)
                            .toArray());
        }

        @Override
        List<Job> list(Master master) {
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
        Master driver(Route route) {
            return route.source;
        }

        @Override
        void cancel(Route route, Job job) {
            // This cancels all that the source exports.
            if (list(route.source).stream()
                    .filter(Job::running)
                    .map(Job::id)
                    .toList()
                    .equals(List.of(job.id()))) {
                route.source.require(MoveCommand.CLUSTER_CANCELSLOTMIGRATIONS);
            }
        }
    };

    /** One migration of some slots, as a master remembers it. */
    record Job(String id, SlotSet slots, boolean running, boolean succeeded, String error) {}

    /** Null for a server without atomic migration. */
    static @Nullable AtomicJobs of(Master master) {
        if (ServerFacts.EXPORTS_SLOTS.holdsFor(master.build())) {
            return VALKEY;
        }
        return ServerFacts.IMPORTS_SLOTS.holdsFor(master.build()) ? REDIS : null;
    }

    /** {@code ranges} are pairs of a first and a last slot. */
    abstract Reply start(Route route, List<Object> ranges);

    abstract Reply status(Master master);

    abstract List<Job> list(Master master);

    /** The master that is told to start a job. */
    abstract Master driver(Route route);

    abstract void cancel(Route route, Job job);

    String howToCancel(Job job) {
        return this == REDIS
                ? "CLUSTER MIGRATION CANCEL ID " + job.id() + " on its target."
                : "CLUSTER CANCELSLOTMIGRATIONS on its source.";
    }

    /** None for a user who may not ask, and who therefore starts none. */
    Stream<Map<String, Reply>> jobs(Master master) {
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
