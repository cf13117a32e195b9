package dev.rkshard.heat.monitor;

/** How much there is to explain on a node, which decides how much risk listening to it is worth. */
enum LoadLevel {
    CALM,
    /** Under twice the limits of busy, so a walk of a few seconds can come first. */
    BARELY_BUSY,
    BUSY,
    /** Short of CPU or bandwidth, which a large value may well be the cause of. */
    STRAINED;

    boolean isUrgent() {
        return this == BUSY || this == STRAINED;
    }
}
