package dev.rkshard.heat.source;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a node's counters did between two INFO replies, less what sampling added to them. */
public record InfoDelta(ServerInfo before, ServerInfo after, double seconds, OwnLoad own) {
    private static final String COMMAND = "cmdstat_";
    /** What sampling sends, and what replication adds to it. Others' calls of these count where they far outnumber ours. */
    private static final Pattern OWN_COMMANDS = Pattern.compile(
            "info|monitor|wait|quit|auth|replconf|readonly|command|client\\|(setname|id|info|kill|list)|commandlog\\|get"
                    + "|latency\\|histogram|slowlog\\|get|cluster\\|(nodes|info|slot-stats)|hotkeys\\|.*");
    /** Our own calls that are not counted one by one. */
    private static final int OWN_SLACK = 10;
    /** A script can make up an error's code, which may then be a value. */
    private static final List<String> ERRORS = List.of(
            "MOVED",
            "ASK",
            "OOM",
            "NOPERM",
            "NOAUTH",
            "WRONGPASS",
            "READONLY",
            "CROSSSLOT",
            "CLUSTERDOWN",
            "TRYAGAIN",
            "LOADING",
            "BUSY",
            "MASTERDOWN",
            "MISCONF",
            "NOREPLICAS",
            "NOSCRIPT",
            "WRONGTYPE",
            "ERR");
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
        Double connects = perSec("total_connections_received");
        return new NodeLoad(
                cpu == null ? null : Math.min(100, cpu * 100),
                calls / seconds,
                eachSecond(inputBytes()),
                eachSecond(outputBytes()),
                detailed && calls > 0 ? names.stream().mapToDouble(this::micros).sum() / calls : null,
                detailed ? rejected() / seconds : null,
                perSec("total_error_replies"),
                perSec("evicted_keys"),
                perSec("expired_keys"),
                connects == null ? null : Math.max(0, connects - (double) own.connections() / seconds),
                most(after.namesAfter(COMMAND), name -> growth(name, "rejected_calls"))
                        .map(CommandTable::shown)
                        .orElse(null),
                most(ERRORS, this::errors).orElse(null),
                names.stream()
                        .filter(name -> calls(name) > 0)
                        .sorted(Comparator.comparingDouble(name -> -micros(name)))
                        .limit(3)
                        .map(name -> new NodeLoad.CommandLoad(
                                name, calls(name) / seconds, growth(name, "usec") / growth(name, "calls")))
                        .toList());
    }

    private @Nullable Double eachSecond(@Nullable Double amount) {
        return amount == null ? null : amount / seconds;
    }

    /** A call of an unknown command has an error, but no line in commandstats. */
    private double rejected() {
        List<String> names = after.namesAfter(COMMAND);
        return Math.max(
                sum(names, "rejected_calls"),
                Math.min(errors("ERR"), growth("total_error_replies") - sum(names, "failed_calls") - OWN_SLACK));
    }

    private double errors(String code) {
        String field = "errorstat_" + code.toLowerCase(Locale.ROOT);
        return after.part(field, "count") - before.part(field, "count");
    }

    private static Optional<String> most(List<String> names, ToDoubleFunction<String> count) {
        return names.stream()
                .filter(name -> count.applyAsDouble(name) > OWN_SLACK)
                .max(Comparator.comparingDouble(count));
    }

    List<String> clientCommands() {
        return after.namesAfter(COMMAND).stream()
                .filter(name -> !OWN_COMMANDS.matcher(name).matches() || calls(name) > 0)
                .toList();
    }

    /** Those of others. */
    double calls(String command) {
        double ours = OWN_COMMANDS.matcher(command).matches()
                ? (double) own.commands() + OWN_SLACK * Math.max(1, seconds)
                : command.equals("xread") ? (double) own.reads() : 0;
        return Math.max(0, growth(command, "calls") - ours);
    }

    double micros(String command) {
        return growth(command, "usec") * calls(command) / Math.max(1, growth(command, "calls"));
    }

    double ownMicros() {
        return after.namesAfter(COMMAND).stream()
                .mapToDouble(name -> growth(name, "usec") - micros(name))
                .sum();
    }

    /** How much one figure of these commands' statistics grew. */
    public double sum(List<String> commands, String figure) {
        return commands.stream().mapToDouble(name -> growth(name, figure)).sum();
    }

    private double growth(String command, String figure) {
        return Math.max(0, after.part(COMMAND + command, figure) - before.part(COMMAND + command, figure));
    }
}
