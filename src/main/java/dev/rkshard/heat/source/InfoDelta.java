package dev.rkshard.heat.source;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a node's counters did between two INFO replies, less what sampling added to them. */
public record InfoDelta(ServerInfo before, ServerInfo after, double seconds, OwnLoad own) {
    private static final String COMMAND = "cmdstat_";
    /** What sampling sends, and what replication adds to it. */
    private static final Set<String> OWN_COMMANDS = Set.of(
            "info",
            "monitor",
            "wait",
            "quit",
            "auth",
            "replconf",
            "readonly",
            "command",
            "client|setname",
            "client|id",
            "client|info",
            "client|kill",
            "commandlog|get",
            "latency|histogram",
            "slowlog|get",
            "cluster|nodes",
            "cluster|slot-stats");
    /** No server runs this many commands in less than a tick of its CPU clock. */
    private static final int COMMANDS_THAT_TAKE_CPU = 20_000;

    /** False where INFO is denied, or its counters were reset in between. */
    public boolean isKnown() {
        return perSec("total_commands_processed") != null && before.runId().equals(after.runId());
    }

    /** False also where INFO has no commandstats. */
    public boolean countsEachCommand() {
        return isKnown() && after.fields().keySet().stream().anyMatch(field -> field.startsWith(COMMAND));
    }

    @Nullable
    Double perSec(String field) {
        Double from = before.number(field);
        Double to = after.number(field);
        return from == null || to == null || to < from ? null : (to - from) / seconds;
    }

    /** How much a counter grew; 0 if that is unknown. */
    public double growth(String field) {
        return requireNonNullElse(perSec(field), 0.0) * seconds;
    }

    /** INFO is itself traffic, so a counter of bytes that stands still is not kept. */
    public @Nullable Double inputBytes() {
        double bytes = growth("total_net_input_bytes");
        return bytes > 0 ? bytes : null;
    }

    public @Nullable Double outputBytes() {
        double bytes = growth("total_net_output_bytes");
        return bytes > 0 ? Math.max(0, bytes - own.outputBytes()) : null;
    }

    public @Nullable Double cpuSeconds() {
        Double cpu = after.cpuSecondsSince(before);
        return cpu != null && cpu == 0 && growth("total_commands_processed") > COMMANDS_THAT_TAKE_CPU ? null : cpu;
    }

    /** How often commands with keys ran that the filter accepts; 0 unless it {@link #countsEachCommand}. */
    public double keyedCalls(CommandTable commands, Predicate<CommandTable.Entry> filter) {
        return after.namesAfter(COMMAND).stream()
                .filter(name -> {
                    CommandTable.Entry command = commands.named(name);
                    return command != null && filter.test(command);
                })
                .mapToDouble(this::calls)
                .sum();
    }

    /** How many commands others sent, with keys or without. */
    public double clientCalls() {
        return countsEachCommand()
                ? clientCommands().stream().mapToDouble(this::calls).sum()
                : Math.max(0, growth("total_commands_processed") - own.commands());
    }

    public NodeLoad load() {
        List<String> names = clientCommands();
        double calls = clientCalls();
        boolean detailed = countsEachCommand();
        Double cpu = eachSecond(cpuSeconds());
        return new NodeLoad(
                cpu == null ? null : Math.min(100, cpu * 100),
                calls / seconds,
                eachSecond(inputBytes()),
                eachSecond(outputBytes()),
                detailed && calls > 0 ? sum(names, "usec") / calls : null,
                detailed ? sum(names, "rejected_calls") / seconds : null,
                perSec("total_error_replies"),
                perSec("evicted_keys"),
                names.stream()
                        .filter(name -> calls(name) > 0)
                        .sorted(Comparator.comparingDouble(name -> -growth(name, "usec")))
                        .limit(3)
                        .map(name -> new NodeLoad.CommandLoad(
                                name, calls(name) / seconds, growth(name, "usec") / growth(name, "calls")))
                        .toList());
    }

    private @Nullable Double eachSecond(@Nullable Double amount) {
        return amount == null ? null : amount / seconds;
    }

    private List<String> clientCommands() {
        return after.namesAfter(COMMAND).stream()
                .filter(name -> !OWN_COMMANDS.contains(name))
                .toList();
    }

    private double calls(String command) {
        return Math.max(0, growth(command, "calls") - (command.equals("xread") ? own.reads() : 0));
    }

    /** How much one figure of these commands' statistics grew. */
    public double sum(List<String> commands, String figure) {
        return commands.stream().mapToDouble(name -> growth(name, figure)).sum();
    }

    private double growth(String command, String figure) {
        return Math.max(0, after.part(COMMAND + command, figure) - before.part(COMMAND + command, figure));
    }
}
