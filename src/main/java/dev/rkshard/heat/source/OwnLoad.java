package dev.rkshard.heat.source;

/**
 * What sampling itself has added to a node's counters.
 *
 * @param reads those of the commands that have a key
 */
public record OwnLoad(long commands, long reads, long outputBytes, long connections) {
    public static final OwnLoad NONE = new OwnLoad(0, 0, 0);

    /** Over a connection that was open already. */
    public OwnLoad(long commands, long reads, long outputBytes) {
        this(commands, reads, outputBytes, 0);
    }

    public OwnLoad plus(OwnLoad other) {
        return new OwnLoad(
                commands + other.commands,
                reads + other.reads,
                outputBytes + other.outputBytes,
                connections + other.connections);
    }

    public OwnLoad minus(OwnLoad other) {
        return new OwnLoad(
                commands - other.commands,
                reads - other.reads,
                outputBytes - other.outputBytes,
                connections - other.connections);
    }
}
