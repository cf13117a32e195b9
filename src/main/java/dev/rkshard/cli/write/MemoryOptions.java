package dev.rkshard.cli.write;

import dev.rkshard.write.split.MemoryGuard;
import dev.rkshard.write.split.Split;
import picocli.CommandLine.Option;

/** For the steps of a split that add data. */
class MemoryOptions {
    @Option(names = "--skip-memory-check", description = "Write without checking the masters' free memory.")
    boolean skipCheck;

    MemoryGuard guard(Split split) {
        return new MemoryGuard(split, !skipCheck);
    }

    /** For those that bring the pieces about. */
    static final class WithCache extends MemoryOptions {
        @Option(
                names = "--cache",
                description = "The key is a cache: the application can load any member that is evicted.")
        boolean cache;
    }
}
