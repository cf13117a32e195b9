package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.heat.source.ClientDirectory;
import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.model.keys.KeyName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns MONITOR's lines into requests: a script with all that it ran is one, and a MULTI groups several. */
final class RequestAssembler {
    /** The stream that a replica's burst timer blocks on. */
    static final String OWN_KEY_PREFIX = "rkshard:timer:";

    private static final int MOST_OPEN_TRANSACTIONS = 1024;
    /** Bounds what one endless script or transaction can make us hold. */
    private static final int MOST_KEYS_AT_ONCE = 10_000;

    private static final Set<String> WHOLE_READS =
            Set.of("get", "mget", "getex", "hgetall", "hvals", "hkeys", "smembers", "dump", "sunion");
    private static final Set<String> RANGE_READS = Set.of(
            "lrange", "zrange", "zrevrange", "getrange", "zrangebyscore", "zrevrangebyscore", "xrange", "xrevrange");
    private static final Set<String> WHOLE_RANGES = Set.of("0 -1", "-inf +inf", "-inf inf", "+inf -inf", "- +", "+ -");

    private static final Pattern COORDINATING = Pattern.compile(
            "watch|m?setnx|hsetnx|getset|getdel|b[lrz]m?(pop|move).*|x(read.*|pending|ack|.*claim)|p?ttl");

    private final CommandTable commands;
    private final CallTimer timer;
    private final TrafficTally tally;
    private final boolean onReplica;
    private final Map<String, Set<KeyName>> transactions = new HashMap<>();
    private final Map<KeyName, KeyAccess> scriptUses = new LinkedHashMap<>();
    private @Nullable MonitorLine script;
    private long keyedLines;

    RequestAssembler(CommandTable commands, TrafficTally tally, ClientDirectory clients, boolean onReplica) {
        this.timer = new CallTimer(tally.calls, clients, tally.scope);
        this.commands = commands;
        this.tally = tally;
        this.onReplica = onReplica;
    }

    void add(MonitorLine line) {
        boolean inScript = line.isInScript();
        if (!inScript) {
            endScript();
        }
        String name = CommandTable.lowerCase(line.arguments().get(0));
        CommandTable.Entry command = commands.find(name, line.arguments());
        boolean inTransaction = transactions.containsKey(line.client());
        if (command == null) {
            timer.add(line, name, List.of(), false, inTransaction && !name.equals("exec"));
            trackTransaction(name, line);
            return;
        }
        List<KeyName> keys = command.keys(line.arguments());
        // What a script reads stays on the server.
        boolean whole = !inScript && readsWhole(name, line.arguments());
        Set<KeyName> written = command.writes() ? command.writtenKeys(line.arguments()) : Set.of();
        // The sources of ZUNIONSTORE and its kin make its cost, and its result often has a new name each time.
        timer.add(
                line,
                name,
                keys.size() < 2
                        ? keys
                        : keys.stream()
                                .sorted(Comparator.comparing(written::contains))
                                .toList(),
                whole,
                inTransaction);
        // What a replica writes comes from its master, where it was counted.
        if ((onReplica && command.writes()) || isOwn(name, line)) {
            return;
        }
        keyedLines++;
        Map<KeyName, KeyAccess> uses = inScript || command.isScript() ? scriptUses : new LinkedHashMap<>(4);
        boolean coordinated = inScript || command.isScript() || inTransaction || coordinates(name, line.arguments());
        for (KeyName key : keys) {
            boolean write = written.contains(key);
            if (uses.size() < MOST_KEYS_AT_ONCE) {
                uses.merge(
                        key,
                        new KeyAccess(
                                key,
                                key.slot(),
                                write,
                                write ? line.inputBytes() / written.size() : 0,
                                whole,
                                command.name(),
                                coordinated),
                        KeyAccess::merge);
            }
        }
        if (inScript || command.isScript()) {
            script = requireNonNullElse(script, line);
        } else {
            finish(name, line, uses);
        }
    }

    /** Lines were missed after the last one, so nothing that is open goes on. */
    void endOfBurst() {
        endScript();
        timer.endOfBurst();
        transactions.clear();
    }

    /** The lines of commands with keys, those in scripts too: what the node's own counters count. */
    long keyedLines() {
        return keyedLines;
    }

    private static boolean isOwn(String name, MonitorLine line) {
        return name.equals("xread")
                && line.arguments().stream()
                        .anyMatch(argument -> new String(argument, ISO_8859_1).startsWith(OWN_KEY_PREFIX));
    }

    private static boolean coordinates(String name, List<byte[]> arguments) {
        return name.equals("set")
                ? arguments.stream().skip(3).map(CommandTable::lowerCase).anyMatch(option -> option.matches("nx|ifeq"))
                : !name.equals("get") && COORDINATING.matcher(name).matches();
    }

    private static boolean readsWhole(String name, List<byte[]> arguments) {
        if (name.startsWith("sort")) {
            return arguments.stream()
                    .skip(2)
                    .map(CommandTable::lowerCase)
                    .noneMatch(word -> word.equals("limit") || word.equals("store"));
        }
        if (!RANGE_READS.contains(name) || arguments.size() < 4) {
            return WHOLE_READS.contains(name);
        }
        return WHOLE_RANGES.contains(
                        CommandTable.lowerCase(arguments.get(2)) + " " + CommandTable.lowerCase(arguments.get(3)))
                && arguments.stream()
                        .skip(4)
                        .map(CommandTable::lowerCase)
                        .noneMatch(word -> word.equals("limit") || word.equals("count"));
    }

    private void endScript() {
        if (script != null) {
            finish("script", script, scriptUses);
            scriptUses.clear();
            script = null;
        }
    }

    private void finish(String operation, MonitorLine line, Map<KeyName, KeyAccess> uses) {
        tally.addRequest(line.db(), uses.values());
        tally.addGroup(line.db(), operation, uses.keySet());
        Set<KeyName> transaction = transactions.get(line.client());
        if (transaction != null) {
            uses.keySet().stream()
                    .limit(Math.max(0, TrafficTally.KEYS_PER_GROUP - transaction.size()))
                    .map(KeyName::abbreviated)
                    .forEach(transaction::add);
        }
    }

    private void trackTransaction(String name, MonitorLine line) {
        String client = line.client();
        if (name.equals("multi") && transactions.size() < MOST_OPEN_TRANSACTIONS) {
            transactions.put(client, new LinkedHashSet<>());
        } else if (name.equals("exec") || name.equals("discard") || name.equals("reset")) {
            Set<KeyName> keys = transactions.remove(client);
            if (keys != null && name.equals("exec")) {
                tally.addGroup(line.db(), "multi", keys);
            }
        }
    }
}
