package dev.rkshard.heat.monitor;

import dev.rkshard.model.keys.KeyName;

/**
 * What one request did to one key.
 *
 * @param whole whether it read the entire value
 */
record KeyAccess(KeyName key, int slot, boolean write, long writeBytes, boolean whole) {
    KeyAccess merge(KeyAccess other) {
        return new KeyAccess(key, slot, write || other.write, writeBytes + other.writeBytes, whole || other.whole);
    }
}
