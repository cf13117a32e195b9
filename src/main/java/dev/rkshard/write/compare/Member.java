package dev.rkshard.write.compare;

import dev.rkshard.model.keys.KeyName;

/**
 * A member, and the piece in which to look for it.
 *
 * @param misplaced whether the routing puts it in another piece, so that it should be absent from this one
 * @param bytes its size with its value when it was found, which bounds batches
 * @param id stands for it in a record, which holds no names
 */
public record Member(KeyName name, int piece, boolean misplaced, long bytes, long id) {}
