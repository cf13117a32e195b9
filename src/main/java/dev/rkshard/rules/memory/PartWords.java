package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.ClientBuffers;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/** What there is to say of one part of a node's memory that no key is charged for. */
record PartWords(NodeMemory node, MemoryPart.Kind part) {
    /** With fewer, it is not their number that takes the memory. */
    private static final int MANY_SCRIPTS = 500;

    /** Lua's own memory is the scripts' too, also where used_memory leaves it out. */
    long bytes() {
        return node.bytes(part) + beyondUsed();
    }

    double share() {
        return (double) bytes() / (double) (node.used() + beyondUsed());
    }

    private long beyondUsed() {
        return part == MemoryPart.Kind.SCRIPTS ? node.details().scriptEngineBytes() : 0;
    }

    /** Whether it is only as large as it was set up to be. */
    boolean isByDesign() {
        return part == MemoryPart.Kind.REPLICATION
                ? isBacklog()
                : part == MemoryPart.Kind.CLIENTS && isManyConnections();
    }

    private boolean isBacklog() {
        return 2 * node.details().backlogBytes() >= bytes();
    }

    private boolean isManyConnections() {
        Long connections = node.details().connections();
        ClientBuffers largest = largestClient();
        return largest != null
                ? largest.holds() == ClientBuffers.Content.LITTLE
                : connections != null && bytes() < connections * ClientBuffers.ORDINARY_BYTES;
    }

    private @Nullable ClientBuffers largestClient() {
        return node.clients().isEmpty() ? null : node.clients().get(0);
    }

    private boolean hasManyScripts() {
        return requireNonNullElse(node.details().cachedScripts(), 0L) >= MANY_SCRIPTS;
    }

    /** For example "78.0 MiB of client buffers: replies that exporter has not read". */
    Text phrase() {
        String amount = Units.bytes(bytes());
        String replica = node.details().slowestReplica();
        return switch (part) {
            case CLIENTS -> Text.of(amount + " of client buffers", clients());
            case REPLICATION ->
                Text.of(amount
                        + (isBacklog()
                                ? " of replication backlog"
                                : " of replication buffers"
                                        + (replica == null
                                                ? ""
                                                : ": writes that the replica " + replica + " has not read")));
            case SCRIPTS ->
                Text.of(Units.bytes(node.bytes(part))
                        + (hasManyScripts()
                                ? " in the script cache, for "
                                        + Units.count(node.details().cachedScripts()) + " different scripts"
                                : " that scripts and functions hold")
                        + (beyondUsed() < Units.MIB
                                ? ""
                                : ", and " + Units.bytes(beyondUsed()) + " in Lua's heap, outside used_memory"));
            case UNEXPLAINED -> Text.of(amount + " that neither its keys nor its own figures explain");
            default -> Text.of(amount + " in " + part.words());
        };
    }

    private Text clients() {
        ClientBuffers largest = largestClient();
        boolean most = largest != null && 2 * largest.bytes() > bytes();
        if (isManyConnections()) {
            Label label = most ? requireNonNull(largest).client().label() : null;
            return Text.of(" for " + Units.count(node.details().connections()) + " connections")
                    .plus(label == null ? Text.EMPTY : Text.of(", most of them from ", label));
        }
        if (largest == null) {
            return Text.EMPTY;
        }
        Object who = requireNonNullElse(largest.client().label(), "a client");
        return Text.of(most ? ": " : ", of which the largest part, " + Units.bytes(largest.bytes()) + ", is ")
                .plus(
                        switch (largest.holds()) {
                            case REPLIES -> Text.of("replies that ", who, " has not read");
                            case MESSAGES -> Text.of("messages that the subscriber ", who, " has not read");
                            case MONITOR -> Text.of("MONITOR output that ", who, " has not read");
                            case TRANSACTION -> Text.of("a MULTI that ", who, " has not ended");
                            case REQUESTS, LITTLE ->
                                Text.of("requests from ", who, " that are still arriving or waiting");
                        });
    }

    String advice() {
        return switch (part) {
            case CLIENTS -> clientAdvice();
            case REPLICATION ->
                isBacklog()
                        ? "repl-backlog-size sets it, and it counts towards maxmemory. It needs to hold only what is written while a replica is away; with less, that replica needs a full sync."
                        : "The replica is stalled, too slow or in a full sync: look at its CPU, its link and its INFO replication. The buffers empty when it catches up. Cutting it off frees them, but costs a full sync.";
            case SCRIPTS ->
                hasManyScripts()
                        ? "A client writes values into its scripts' text, so each is kept as a new one. Pass them as KEYS and ARGV. SCRIPT FLUSH then frees the cache, if every client loads a script again on NOSCRIPT."
                        : "A script is very long or has built large tables, or a function's library keeps them. Have it work on less at a time.";
            case AOF ->
                "The disk is slower than the writes. Look at aof_delayed_fsync and aof_last_write_status in INFO persistence, and at the disk's free space.";
            case CLUSTER_LINKS ->
                "Another node does not read its messages, which include every PUBLISH. CLUSTER LINKS shows which. SPUBLISH keeps a channel on one shard.";
            case EXPIRED -> ExpiredKeysRule.ADVICE;
            case STARTUP ->
                "Its settings or modules differ from the others'. Compare their CONFIG GET and MODULE LIST.";
            case KEYS, TABLES, WRITTEN, UNREAD -> "Read all of its keys before you move slots or add memory.";
            case UNEXPLAINED ->
                "Look at what no figure covers: a large element that a sampled size missed (a dump, with --rdb, shows every one), a module's indexes, tracking_total_keys and pubsub_channels in INFO stats, and lazyfree_pending_objects in INFO memory.";
        };
    }

    private String clientAdvice() {
        ClientBuffers largest = largestClient();
        if (isManyConnections()) {
            return "Each connection has buffers of its own. Make the clients' pools smaller, and have them close idle connections.";
        }
        if (largest == null) {
            return "A client does not read its replies or messages. Allow CLIENT LIST for this user, which names it; its tot-mem is the largest.";
        }
        String kill = " CLIENT KILL ID " + largest.largestId() + " on " + node.node() + " frees "
                + Units.bytes(largest.largestBytes()) + " at once";
        return switch (largest.holds()) {
            case REPLIES ->
                "Have it read its replies as they come, and ask for less at a time." + kill
                        + "; the client then loses those replies, though their commands have run. client-output-buffer-limit normal cuts such a client off by itself.";
            case MESSAGES ->
                "It reads more slowly than is published. Speed it up, or give it fewer channels." + kill
                        + ", and its waiting messages are lost. client-output-buffer-limit pubsub does the same by itself.";
            case MONITOR -> "End that MONITOR." + kill + ".";
            case TRANSACTION ->
                "Have it end each MULTI with EXEC or DISCARD, and keep transactions short." + kill
                        + ", and none of the transaction runs.";
            case REQUESTS, LITTLE ->
                "Have it send smaller values, and nothing behind a blocking command." + kill
                        + ", and what it has sent is not run.";
        };
    }

    Diagnosis diagnosis() {
        Diagnosis.Cause cause =
                switch (part) {
                    case CLIENTS -> Diagnosis.Cause.CLIENT_BUFFERS;
                    case REPLICATION -> Diagnosis.Cause.REPLICATION_BUFFERS;
                    case SCRIPTS -> Diagnosis.Cause.SCRIPT_CACHE;
                    case EXPIRED -> Diagnosis.Cause.EXPIRED_KEYS;
                    case AOF, CLUSTER_LINKS -> Diagnosis.Cause.BACKGROUND_WORK;
                    default -> Diagnosis.Cause.UNKNOWN;
                };
        return cause == Diagnosis.Cause.UNKNOWN
                ? Diagnosis.UNKNOWN
                : new Diagnosis(cause, null, share(), null, null, false, false);
    }
}
