package dev.rkshard.plan.slots;

/** What slot moves even out. */
public enum Balance {
    BYTES,
    REQUESTS,
    BOTH
}
