package dev.rkshard.model.traffic;

import dev.rkshard.base.Nameless;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a master's INFO counters did during the heat window.
 *
 * @param cpuPercent of its main thread
 * @param commandsPerSec every command, those inside scripts too
 * @param microsPerCommand the mean time that a command ran
 * @param busiestCommands the commands that took the most time
 */
public record NodeLoad(
        @Nullable Double cpuPercent,
        @Nullable Double commandsPerSec,
        @Nullable Double inputBytesPerSec,
        @Nullable Double outputBytesPerSec,
        @Nullable Double microsPerCommand,
        @Nullable Double rejectedPerSec,
        @Nullable Double errorsPerSec,
        @Nullable Double evictionsPerSec,
        List<CommandLoad> busiestCommands) {
    /** One command's part of the load. */
    public record CommandLoad(@Nameless String command, double callsPerSec, double microsPerCall) {}
}
