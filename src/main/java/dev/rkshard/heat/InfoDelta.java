package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.NodeLoad;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a node's counters did between two INFO replies. */
record InfoDelta(ServerInfo before, ServerInfo after, double seconds) {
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

    /** False where INFO is denied, or its counters were reset in between. */
    boolean isKnown() {
        return perSec("total_commands_processed") != null && before.runId().equals(after.runId());
    }

    @Nullable
    Double perSec(String field) {
        return rate(before.number(field), after.number(field));
    }

    /** How much a counter grew; 0 if that is unknown. */
    double growth(String field) {
        return requireNonNullElse(perSec(field), 0.0) * seconds;
    }

    private @Nullable Double rate(@Nullable Double from, @Nullable Double to) {
        return from == null || to == null || to < from ? null : (to - from) / seconds;
    }

    /** How often commands with keys ran that the filter accepts. */
    double keyedCalls(CommandTable commands, Predicate<CommandTable.Entry> filter) {
        return commandNames()
                .filter(name -> {
                    CommandTable.Entry command = commands.named(name);
                    return command != null && filter.test(command);
                })
                .mapToDouble(name -> growth(name, "calls"))
                .sum();
    }

    NodeLoad load() {
        List<String> names =
                commandNames().filter(name -> !OWN_COMMANDS.contains(name)).toList();
        double calls = names.stream().mapToDouble(name -> growth(name, "calls")).sum();
        double micros = names.stream().mapToDouble(name -> growth(name, "usec")).sum();
        Double cpu = rate(before.cpuSeconds(), after.cpuSeconds());
        return new NodeLoad(
                cpu == null ? null : Math.min(100, cpu * 100),
                calls / seconds,
                perSec("total_net_input_bytes"),
                perSec("total_net_output_bytes"),
                calls > 0 ? micros / calls : null,
                names.stream()
                                .mapToDouble(name -> growth(name, "rejected_calls"))
                                .sum()
                        / seconds,
                perSec("total_error_replies"),
                perSec("evicted_keys"),
                names.stream()
                        .filter(name -> growth(name, "calls") > 0)
                        .sorted(Comparator.comparingDouble(name -> -growth(name, "usec")))
                        .limit(3)
                        .map(name -> new NodeLoad.CommandLoad(
                                name, growth(name, "calls") / seconds, growth(name, "usec") / growth(name, "calls")))
                        .toList());
    }

    private Stream<String> commandNames() {
        return after.namesAfter(COMMAND).stream();
    }

    private double growth(String command, String figure) {
        return Math.max(0, after.part(COMMAND + command, figure) - before.part(COMMAND + command, figure));
    }
}
