package dev.rkshard.write.slots;

import dev.rkshard.redis.ServerInfo;

/**
 * How often one server process has run the commands of a slot move. Two of these tell what happened in between.
 *
 * @param failedMigrates negative where the server does not count them
 */
record CommandCounters(String runId, long migrates, long failedMigrates, long askings) {
    static final CommandCounters UNKNOWN = new CommandCounters("unknown", 0, -1, 0);

    static CommandCounters of(MasterConnection master) {
        return of(master, master.info("commandstats"));
    }

    static CommandCounters of(MasterConnection master, ServerInfo info) {
        boolean counted = info.text("cmdstat_info").contains("failed_calls=");
        long migrates = (long) info.part("cmdstat_migrate", "calls");
        long failed = counted ? (long) info.part("cmdstat_migrate", "failed_calls") : -1;
        return new CommandCounters(master.runId(), migrates, failed, (long) info.part("cmdstat_asking", "calls"));
    }

    static CommandCounters parse(String stored) {
        String[] words = stored.split(" ", -1);
        return new CommandCounters(
                words[0], Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
    }

    String stored() {
        return runId + " " + migrates + " " + failedMigrates + " " + askings;
    }

    /** A count of MIGRATEs that has fallen, or is zero, may have been reset. */
    boolean showNoFailureSince(CommandCounters before) {
        return runId.equals(before.runId)
                && failedMigrates >= 0
                && failedMigrates == before.failedMigrates
                && migrates >= Math.max(1, before.migrates);
    }
}
