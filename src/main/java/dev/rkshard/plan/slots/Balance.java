package dev.rkshard.plan.slots;

/** What slot moves even out. */
public enum Balance {
    BYTES,
    REQUESTS,
    CPU,
    /** Bytes, and CPU where it is known, or else requests. */
    BOTH
}
