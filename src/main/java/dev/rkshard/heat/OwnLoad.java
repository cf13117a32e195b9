package dev.rkshard.heat;

/**
 * What sampling itself has added to a node's counters.
 *
 * @param reads those of the commands that have a key
 */
record OwnLoad(long commands, long reads, long outputBytes) {
    static final OwnLoad NONE = new OwnLoad(0, 0, 0);

    OwnLoad plus(OwnLoad other) {
        return new OwnLoad(commands + other.commands, reads + other.reads, outputBytes + other.outputBytes);
    }

    OwnLoad minus(OwnLoad other) {
        return new OwnLoad(commands - other.commands, reads - other.reads, outputBytes - other.outputBytes);
    }
}
