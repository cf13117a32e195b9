package dev.rkshard.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.NodeLoad;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Words for the parts of a ledger that no key or command is charged for. */
final class LedgerParts {
    private static final double MAJORITY = 0.5;

    private LedgerParts() {}

    static Text sentence(Survey survey, NodeCpu node, CpuPart.Kind part) {
        NodeLoad load = node.load();
        String points = Cause.points(node.percent(part));
        return switch (part) {
            case CONNECTIONS ->
                Text.of(
                        "New connections take " + points + ": " + Units.rate(load.connectsPerSec()) + " a second",
                        connectingClient(survey),
                        ".");
            case REJECTED ->
                Text.of("Rejected calls take " + points + ": " + Units.rate(load.rejectedPerSec()) + " a second")
                        .plusIf(load.mostRejected() != null, ", most of them " + load.mostRejected())
                        .plusIf(load.commonestError() != null, ", answered with " + load.commonestError())
                        .plus(".");
            case EXPIRY ->
                Text.of("Expiry takes " + points + ": " + Units.rate(load.expiriesPerSec()) + " keys expire a second.");
            case EVICTION ->
                Text.of("Eviction takes " + points + ": " + Units.rate(load.evictionsPerSec())
                        + " keys are evicted a second.");
            case FORKS -> Text.of("Forks for snapshots or rewrites take " + points + ".");
            case CLUSTER_BUS -> Text.of("Messages between the nodes, which carry every PUBLISH, take " + points + ".");
            case REPLICATION -> Text.of("Applying its master's writes takes " + points + ".");
            case NETWORK ->
                Text.of("Requests and replies take " + points + ", and INFO does not say of which commands.");
            case COMMANDS, SAMPLING, UNEXPLAINED ->
                Text.of("Its CPU is unexplained: no counter accounts for " + points + ".");
        };
    }

    private static Text connectingClient(Survey survey) {
        List<ClientStats> clients = requireNonNullElse(survey.costs().clients(), List.of());
        ToDoubleFunction<ClientStats> rate = client -> requireNonNullElse(client.connectsPerSec(), 0.0);
        double all = clients.stream().mapToDouble(rate).sum();
        return clients.stream()
                .filter(client -> client.client().label() != null)
                .collect(Collectors.groupingBy(
                        client -> requireNonNull(client.client().label()), Collectors.summingDouble(rate)))
                .entrySet()
                .stream()
                .filter(client -> client.getValue() > MAJORITY * all)
                .map(client -> Text.of(", from ", client.getKey()))
                .findFirst()
                .orElse(Text.EMPTY);
    }

    static String advice(NodeCpu node, CpuPart.Kind part) {
        return switch (part) {
            case CONNECTIONS ->
                "Have the client keep its connections: share one pool in each process, and look for a pool that is too small to keep its idle ones, a timeout that is too short, or a health check that connects each time.";
            case REJECTED -> rejected(requireNonNullElse(node.load().commonestError(), ""));
            case EXPIRY ->
                "Many keys were given the same moment to expire. It passes when they are gone; to prevent the next time, add a random tenth to each TTL.";
            case EVICTION ->
                "The node is full, so each write evicts. Write less of what is never read, give it a TTL, or give the node more memory.";
            case FORKS ->
                "Find what starts them (LASTSAVE, and INFO persistence and replication), and take snapshots less often or on a replica.";
            case CLUSTER_BUS ->
                "PUBLISH goes to every node. From version 7.0, SPUBLISH and SSUBSCRIBE keep a channel on one shard.";
            case REPLICATION -> "The remedy lies with its master's writes.";
            case COMMANDS, NETWORK, SAMPLING, UNEXPLAINED ->
                (node.load().microsPerCommand() == null
                                        && requireNonNullElse(node.load().commandsPerSec(), 0.0) > 0
                                ? "Allow INFO commandstats for this user, which names the command. Failing that, look"
                                : "Look")
                        + " at what runs outside commands: a module's timers, active defragmentation, a table that is being resized, very many blocked or tracking clients, or PSUBSCRIBE patterns that other nodes' messages are matched against. LATENCY DOCTOR or a profiler on the host shows which.";
        };
    }

    private static String rejected(String error) {
        return switch (error) {
            case "MOVED", "ASK" ->
                "A client sends these calls to the wrong node. Use a cluster-aware client, and have it refresh its map of slots when it is redirected. One that reads from replicas must send READONLY.";
            case "OOM" ->
                "The node is full and refuses writes. Free memory or add some, and have clients back off rather than retry at once.";
            case "NOPERM", "NOAUTH", "WRONGPASS" ->
                "A client lacks a password or a permission; ACL LOG names it. Mend that, and have it back off rather than retry at once.";
            case "READONLY" ->
                "A client writes to a replica, as after a failover that it did not notice. Have it look up the master again.";
            case "CROSSSLOT" -> "A client names keys of several slots in one call. Send one call for each slot.";
            default ->
                "INFO errorstats and the clients' logs say why. Mend that, and have them back off rather than retry at once.";
        };
    }
}
