package dev.rkshard.heat;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.LoggedCommand;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a node logged during the window: slow commands, and on Valkey large replies. */
final class SlowLogSource implements TrafficSource {

    private final NodeWindow window;
    private final Heat.Kind kind;
    private long newestBefore = -1;
    private @Nullable List<LoggedCommand> entries;
    /** What each entry stands for: more than itself if the log has lost the window's first ones. */
    private double weight = 1;

    /** The kind is SLOWLOG or COMMANDLOG. */
    SlowLogSource(NodeWindow window, Heat.Kind kind) {
        this.window = window;
        this.kind = kind;
    }

    @Override
    public Heat.Kind kind() {
        return kind;
    }

    @Override
    public void begin() {
        if (kind == Heat.Kind.SLOWLOG) {
            newestBefore = LoggedCommand.newestId(LoggedCommand.slow(window.connection(), 1));
        }
    }

    @Override
    public void end() {
        ServerInfo first = window.soFar().before();
        List<LoggedCommand> log = kind == Heat.Kind.SLOWLOG
                ? LoggedCommand.slow(window.connection())
                : first.has(ServerFacts.COMMANDLOG) && window.hasWorkToExplain()
                        ? LoggedCommand.largeReplies(window.connection())
                        : null;
        if (log == null) {
            return;
        }
        long firstSecond = LoggedCommand.now(first);
        List<LoggedCommand> within = log.stream()
                .filter(entry -> entry.epochSecond() > firstSecond
                        || (entry.epochSecond() == firstSecond && entry.id() > newestBefore))
                .toList();
        if (newestBefore >= 0 && !within.isEmpty()) {
            weight = Math.max(1, (double) (LoggedCommand.newestId(log) - newestBefore) / within.size());
        }
        entries = within.stream().filter(entry -> !entry.own()).toList();
    }

    @Override
    public void addTo(NodeTraffic node) {
        if (entries == null) {
            if (window.isMaster() && kind == Heat.Kind.SLOWLOG) {
                node.unused(kind, "SLOWLOG is not available to this user, or could not be read");
            }
            return;
        }
        Map<NodeWork.Kind, List<LoggedCommand>> byKind = entries.stream().collect(Collectors.groupingBy(this::kindOf));
        boolean slow = kind == Heat.Kind.SLOWLOG;
        byKind.forEach((of, same) -> {
            double amount = weight
                    * (double) same.stream().mapToLong(LoggedCommand::amount).sum();
            node.exact.add(new NodeWork.Exact(
                    of.command(),
                    of.script(),
                    of.key(),
                    of.client(),
                    weight * same.size(),
                    slow ? amount : 0,
                    slow ? 0 : amount,
                    false));
            if (slow && of.key() != null) {
                node.cluster.addSlowCommands(Collections.nCopies(same.size(), of.key()));
            }
        });
        if (slow) {
            node.rates = node.rates.withSlowCommands(Math.round(weight * entries.size()));
        }
        if (window.isMaster()) {
            node.used(kind, null);
        }
    }

    private NodeWork.Kind kindOf(LoggedCommand entry) {
        KeyName name = entry.firstKey(window.setup.commands());
        KeyId key = name != null && window.setup.scope().includes(name, name.slot()) ? new KeyId(0, name) : null;
        // The log has only the start of a long script, which would give another SHA1.
        boolean whole =
                entry.arguments().size() > 1 && entry.arguments().get(1).length <= LoggedCommand.LONGEST_ARGUMENT;
        return new NodeWork.Kind(
                CommandTable.fullName(entry.name(), entry.arguments()),
                whole ? CommandTable.scriptOf(entry.name(), entry.arguments()) : null,
                false,
                false,
                key,
                entry.address().matches(".*:[1-9]\\d*")
                        ? window.clients.sender(entry.address(), entry.clientName())
                        : null);
    }
}
