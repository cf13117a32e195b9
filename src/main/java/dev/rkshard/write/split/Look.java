package dev.rkshard.write.split;

import org.jspecify.annotations.Nullable;

/** What a spot's piece held and then, an instant later, what it should have held. Null is absent. */
record Look(Spot spot, @Nullable Value piece, @Nullable Value source) {}
