package dev.rkshard.model.traffic;

import dev.rkshard.base.Nameless;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node's INFO counters did during the heat window.
 *
 * @param cpuPercent of its main thread
 * @param commandsPerSec every command, those inside scripts too
 * @param microsPerCommand the mean time that a command ran
 * @param mostRejected the command that was refused or redirected most often
 * @param commonestError the code of the error that most calls got, if it is one of the server's own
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
        @Nullable Double expiriesPerSec,
        @Nullable Double connectsPerSec,
        @Nameless @Nullable String mostRejected,
        @Nameless @Nullable String commonestError,
        List<CommandLoad> busiestCommands) {
    /** One command's part of the load. */
    public record CommandLoad(@Nameless String command, double callsPerSec, double microsPerCall) {}
}
