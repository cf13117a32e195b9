package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import java.util.List;

/**
 * What was read.
 *
 * @param cluster false for a standalone server, whose slots only show how it would shard
 * @param arguments the options that reach the same source again, without any secret
 * @param captures the files of --monitor-log, which only commands that survey take
 */
public record Source(
        Kind kind,
        boolean cluster,
        @Nameless List<String> arguments,
        @Nameless List<String> captures) {
    public Source {
        // A saved report may not have them.
        captures = requireNonNullElse(captures, List.of());
    }

    public Source(Kind kind, boolean cluster, List<String> arguments) {
        this(kind, cluster, arguments, List.of());
    }

    /** A running server, dump files, or only captures of MONITOR, which show no key's size. */
    public enum Kind {
        LIVE,
        RDB,
        CAPTURE
    }
}
