package dev.rkshard.model.traffic;

import org.jspecify.annotations.Nullable;

/** The server's own accounting for a slot. Null is a figure that it does not keep. */
public record SlotUsage(
        @Nullable Double cpuPercent,
        @Nullable Double inputBytesPerSec,
        @Nullable Double outputBytesPerSec) {}
