package dev.rkshard.model.traffic;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.KeyName;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a key was seen to be used, which decides what may be advised.
 *
 * @param commands in upper case, the most frequent first. A key that a script only declares has the script's command.
 * @param coordinated whether a script, transaction, blocking pop or SET NX used it, so that a stale copy would do harm
 * @param with the keys that most of its requests also used
 */
public record KeyUsage(@Nameless List<String> commands, boolean coordinated, List<KeyName> with) {
    /** The same key on another node of its shard. */
    public KeyUsage plus(KeyUsage other) {
        return new KeyUsage(
                Stream.concat(commands.stream(), other.commands.stream())
                        .distinct()
                        .toList(),
                coordinated || other.coordinated,
                with);
    }

    public String mainCommand() {
        return commands.isEmpty() ? "" : commands.get(0);
    }
}
