package dev.rkshard.model;

import java.util.List;

/**
 * What was read.
 *
 * @param cluster false for a standalone server, whose slots only show how it would shard
 * @param arguments the options that reach the same source again, without any secret
 */
public record Source(Kind kind, boolean cluster, List<String> arguments) {
    /** A running server or dump files. */
    public enum Kind {
        LIVE,
        RDB
    }
}
