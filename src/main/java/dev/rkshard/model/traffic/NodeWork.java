package dev.rkshard.model.traffic;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Label;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All the evidence of what one node did in a window, before anybody is charged. Times are microseconds, and amounts are
 * those of the whole window.
 *
 * @param commands what INFO counted, by command
 * @param calls what MONITOR heard
 * @param callsPerHeard about how many calls each one that was heard stands for
 * @param exact what the server itself has put down to single keys
 */
public record NodeWork(
        String shard,
        String node,
        double seconds,
        NodeLoad load,
        Counters counters,
        List<Command> commands,
        List<Calls> calls,
        double callsPerHeard,
        List<Exact> exact,
        List<Connections> clients) {

    /**
     * INFO's counters, without what rkshard added to them.
     *
     * @param reads of a socket, each of which brings one request or a pipeline
     * @param ownMicros what rkshard's commands took
     * @param ownLines what MONITOR sent
     */
    public record Counters(
            double reads,
            double writes,
            double inputBytes,
            double outputBytes,
            double connections,
            boolean tls,
            double rejected,
            double expiryMicros,
            double evictions,
            double forkMicros,
            Bus bus,
            double ownMicros,
            double ownLines,
            double ownConnections) {}

    /**
     * Messages to and from other nodes.
     *
     * @param published those of them that carried a PUBLISH of this node's clients
     */
    public record Bus(double messages, double published) {
        public static final Bus NONE = new Bus(0, 0);
    }

    /** One line of commandstats, by its name there. */
    public record Command(String name, double calls, double micros, boolean keyed, boolean writes) {
        public boolean isScript() {
            return name.startsWith("eval") || name.startsWith("fcall");
        }
    }

    /**
     * What tells some calls from others.
     *
     * @param inScript whether {@code script} made the call, rather than being what it runs
     * @param whole whether the call reads an entire value
     * @param key a key or channel; null for the rest of a family, and for a command without one
     */
    public record Kind(
            String command,
            @Nullable Label script,
            boolean inScript,
            boolean whole,
            @Nullable KeyId key,
            @Nullable Client client) {}

    /**
     * Calls of one kind that were heard.
     *
     * @param examples the keys that most of these calls used together; for the rest of a family, a sample of its keys
     * @param reads how many of them came first in a read of their socket
     * @param inTransactions how many ran in an EXEC
     * @param leastMicros a low quantile of the time since the line before: their cost, if the node is ever busy
     * @param meanMicros the mean of that time, idle time included
     */
    public record Calls(
            Kind kind,
            List<KeyName> examples,
            double count,
            double reads,
            double inTransactions,
            double inputBytes,
            double leastMicros,
            double meanMicros) {}

    /**
     * Time or output that the server has measured. Null is "it does not say".
     *
     * @param complete whether this is all of the key's, as from HOTKEYS, rather than only that of the calls in a log
     */
    public record Exact(
            @Nullable String command,
            @Nullable Label script,
            @Nullable KeyId key,
            @Nullable Client client,
            double calls,
            double micros,
            double outputBytes,
            boolean complete) {}

    /**
     * One client's connections.
     *
     * @param open null if they were not listed
     * @param fresh how many of them were seen to be new
     * @param lastCommands what its connections that were not idle had run last
     */
    public record Connections(
            Client client,
            @Nullable Long open,
            long fresh,
            @Nullable Long bufferBytes,
            Set<String> lastCommands) {}
}
