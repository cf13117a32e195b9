package dev.rkshard.plan;

/** What slot moves even out. */
public enum Balance {
    BYTES,
    REQUESTS,
    BOTH
}
