package dev.rkshard.heat.monitor;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.model.keys.KeyName;

/**
 * What one request did to one key.
 *
 * @param whole whether it read the entire value
 * @param command in a script, the first one that used the key
 * @param coordinated whether it was of a kind that a stale copy would break
 */
record KeyAccess(
        KeyName key, int slot, boolean write, long writeBytes, boolean whole, String command, boolean coordinated) {
    KeyAccess merge(KeyAccess other) {
        return new KeyAccess(
                key,
                slot,
                write || other.write,
                writeBytes + other.writeBytes,
                whole || other.whole,
                CommandTable.runsScript(command) ? other.command : command,
                coordinated || other.coordinated);
    }
}
