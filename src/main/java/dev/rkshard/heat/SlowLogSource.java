package dev.rkshard.heat;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.LoggedCommand;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.traffic.Heat;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The recent entries of a node's SLOWLOG, reduced to their keys. */
final class SlowLogSource implements TrafficSource {
    /** SLOWLOG cuts longer arguments. */
    private static final int LONGEST_ARGUMENT = 128;

    /** How far earlier windows have read a node's log, so that an entry counts once. */
    static final class Position {
        private long beforeWindow = -1;
        private long newestId = -1;

        /** Has the next window count the entries of the last one, which it is to replace. */
        void rewind() {
            newestId = beforeWindow;
        }
    }

    private final NodeWindow window;
    private final Position position;

    /** The first key of each entry that has one. */
    private final List<KeyId> keys = new ArrayList<>();

    private @Nullable Long entries;

    SlowLogSource(NodeWindow window, Position position) {
        this.window = window;
        this.position = position;
    }

    @Override
    public Heat.Kind kind() {
        return Heat.Kind.SLOWLOG;
    }

    @Override
    public void end() {
        position.beforeWindow = position.newestId;
        List<LoggedCommand> log = LoggedCommand.slow(window.connection());
        if (log == null) {
            return;
        }
        long since = LoggedCommand.now(window.soFar().after())
                - window.setup.slowLogReach().toSeconds();
        List<LoggedCommand> recent = log.stream()
                .filter(entry -> entry.id() > position.beforeWindow && entry.epochSecond() >= since && !entry.own())
                .toList();
        position.newestId = log.stream().mapToLong(LoggedCommand::id).max().orElse(-1);
        entries = (long) recent.size();
        for (LoggedCommand entry : recent) {
            CommandTable.Entry command = window.setup.commands().find(entry.name(), entry.arguments());
            if (command != null) {
                command.keys(entry.arguments()).stream()
                        .limit(1)
                        .filter(key -> key.length() <= LONGEST_ARGUMENT)
                        .forEach(key -> keys.add(new KeyId(0, key)));
            }
        }
    }

    @Override
    public void addTo(NodeTraffic node) {
        node.cluster.addSlowCommands(keys);
        node.rates = node.rates.withSlowCommands(entries);
        if (window.isMaster() && entries != null) {
            node.used(kind(), null);
        } else if (window.isMaster()) {
            node.unused(kind(), "SLOWLOG is not available to this user, or could not be read");
        }
    }
}
