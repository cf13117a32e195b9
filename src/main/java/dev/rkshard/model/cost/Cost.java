package dev.rkshard.model.cost;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/**
 * What some calls cost one node. A node's costs add up to the commands and network of its ledger. Null is "various, or not
 * known".
 *
 * @param command in upper case
 * @param script a function's name, or the start of a script's SHA1
 * @param scriptRuns the command that takes most of the script's time
 * @param keyless whether the command has neither key nor channel
 * @param pattern of the keys or channels
 * @param client its name, with a star for what varies among its kind; else its user, or its library and host
 * @param cpuPercent all that is charged to the calls, network included
 * @param commandPercent the part spent inside the commands
 * @param bytesPerSec in and out
 */
public record Cost(
        @Nameless String shard,
        @Nameless String node,
        @Nameless @Nullable String command,
        @Nullable Label script,
        @Nameless @Nullable String scriptRuns,
        boolean keyless,
        @Nullable KeyName key,
        int db,
        @Nullable Channel channel,
        @Nullable KeyPattern pattern,
        @Nullable Label client,
        double callsPerSec,
        double cpuPercent,
        double commandPercent,
        double bytesPerSec) {

    public boolean publishes() {
        return command != null && command.endsWith("PUBLISH");
    }

    /** For example "LREM", or "EVALSHA 3f2a1b9c". */
    public Text operation() {
        Text name = Text.of(requireNonNullElse(command, "other commands"));
        return script == null ? name : name.plus(" ", script);
    }

    /** The key, else the channel, else their pattern. */
    public @Nullable Name target() {
        return key != null ? key : channel != null ? channel : pattern;
    }
}
