package dev.rkshard.heat;

import dev.rkshard.model.keys.KeyName;

/**
 * What one request did to one key.
 *
 * @param whole whether it read the entire value
 */
record Use(KeyName key, int slot, boolean write, long writeBytes, boolean whole) {
    Use merge(Use other) {
        return new Use(key, slot, write || other.write, writeBytes + other.writeBytes, whole || other.whole);
    }
}
