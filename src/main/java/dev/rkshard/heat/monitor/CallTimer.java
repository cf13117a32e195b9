package dev.rkshard.heat.monitor;

import dev.rkshard.heat.source.ClientDirectory;
import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each of MONITOR's lines its time, its client and the keys that it is charged to. */
final class CallTimer {
    /** A line that follows its client's last this closely came in the same pipeline. */
    private static final int PIPELINED_MICROS = 15;
    /** What MONITOR adds to a script for each of its calls. */
    private static final int MICROS_PER_LINE = 2;
    /** A command with more keys costs by their number, and is charged to their family. */
    private static final int MOST_KEYS = 8;

    private static final int MOST_KEYS_OF_SCRIPT = 24;
    /** What a burst itself sends. */
    private static final Set<String> OWN = Set.of("monitor", "wait", "quit");

    /** A script's line comes before it runs, so its time reaches to the next line that is not its own. */
    private static final class Script {
        final MonitorLine line;
        final NodeWork.Kind kind;
        final List<KeyName> declared;
        final boolean firstOfRead;
        final boolean inTransaction;
        final Set<KeyName> used = new LinkedHashSet<>();
        int calls;

        Script(MonitorLine line, HeardCall call) {
            this.line = line;
            kind = call.kind();
            declared = call.keys();
            firstOfRead = call.firstOfRead();
            inTransaction = call.inTransaction();
        }
    }

    private final CallTally tally;
    private final ClientDirectory clients;
    private final Scope scope;
    private @Nullable MonitorLine previous;
    private @Nullable Script script;

    CallTimer(CallTally tally, ClientDirectory clients, Scope scope) {
        this.tally = tally;
        this.clients = clients;
        this.scope = scope;
    }

    /** Takes every line, with the keys that it reads before those that it writes. */
    void add(MonitorLine line, String name, List<KeyName> keys, boolean whole, boolean inTransaction) {
        MonitorLine before = previous;
        previous = line;
        double gap = before == null ? -1 : (double) (line.micros() - before.micros());
        String command = CommandTable.fullName(name, line.arguments());
        if (line.isInScript()) {
            if (script != null) {
                script.calls++;
                keys.stream()
                        .limit(Math.max(0, MOST_KEYS_OF_SCRIPT - script.used.size()))
                        .map(KeyName::abbreviated)
                        .forEach(script.used::add);
            }
            NodeWork.Kind kind =
                    new NodeWork.Kind(command, script == null ? null : script.kind.script(), true, false, null, null);
            tally.add(new HeardCall(kind, List.of(), 0, gap, false, false));
            return;
        }
        boolean afterScript = script != null;
        String lastClient = script != null ? script.line.client() : before == null ? "" : before.client();
        endScript(line.micros());
        Client client = OWN.contains(name) ? null : clients.sender(line.client(), command, line.arguments());
        if (client == null) {
            return;
        }
        boolean firstOfRead = !line.client().equals(lastClient) || (gap > PIPELINED_MICROS && !inTransaction);
        Label label = CommandTable.scriptOf(name, line.arguments());
        List<KeyName> targets = name.endsWith("publish") && line.arguments().size() > 1
                ? List.of(KeyName.of(line.arguments().get(1)))
                : keys;
        HeardCall call = new HeardCall(
                new NodeWork.Kind(command, label, false, whole, null, client),
                targets.stream()
                        .limit(MOST_KEYS_OF_SCRIPT)
                        .map(KeyName::abbreviated)
                        .toList(),
                line.inputBytes(),
                // What a script does after its last call is in this gap too.
                afterScript && gap > PIPELINED_MICROS ? -1 : gap,
                firstOfRead,
                inTransaction);
        if (label != null) {
            script = new Script(line, call);
        } else {
            charge(call, line.db(), call.keys(), call.micros(), targets.size() <= MOST_KEYS);
        }
    }

    /** Lines were missed after the last one. */
    void endOfBurst() {
        endScript(-1);
        previous = null;
    }

    private void endScript(long nextMicros) {
        Script ended = script;
        if (ended == null) {
            return;
        }
        script = null;
        double micros = (double) (nextMicros - ended.line.micros());
        List<KeyName> used = Stream.concat(ended.declared.stream().filter(ended.used::contains), ended.used.stream())
                .distinct()
                .toList();
        charge(
                new HeardCall(
                        ended.kind, List.of(), ended.line.inputBytes(), 0, ended.firstOfRead, ended.inTransaction),
                ended.line.db(),
                used.isEmpty() ? ended.declared : used,
                micros < 0 ? -1 : Math.max(micros / 4, micros - MICROS_PER_LINE * ended.calls),
                true);
    }

    private void charge(HeardCall call, int db, List<KeyName> keys, double micros, boolean toKey) {
        List<KeyName> named =
                keys.stream().filter(key -> scope.includes(key, key.slot())).toList();
        NodeWork.Kind kind = call.kind();
        KeyId key = toKey && !named.isEmpty() ? new KeyId(db, named.get(0)) : null;
        tally.add(new HeardCall(
                new NodeWork.Kind(kind.command(), kind.script(), false, kind.whole(), key, kind.client()),
                named,
                call.inputBytes(),
                micros,
                call.firstOfRead(),
                call.inTransaction()));
    }
}
