package dev.rkshard.rdb.aof;

import dev.rkshard.base.Units;
import org.jspecify.annotations.Nullable;

/** The commands of an append-only file that came after a dump, in files of their own. They are never read. */
public record LaterCommands(long bytes, Extent extent) {
    public static final LaterCommands UNKNOWN = new LaterCommands(0, Extent.UNKNOWN);

    /** How the bytes relate to what the dump lacks. */
    public enum Extent {
        ALL,
        /** The manifest or one of its files is missing. */
        AT_LEAST,
        /** The dump is a dump.rdb, and an append-only file beside it was written later. */
        AT_MOST,
        /** No such file was found. */
        UNKNOWN
    }

    /**
     * What was not read, or null if nothing is missing.
     *
     * @param isBase whether the dump says that its commands are in other files
     * @param ownBytes of the commands that follow the dump in its own file
     */
    public @Nullable String unread(boolean isBase, long ownBytes) {
        String size = Units.bytes(bytes + ownBytes);
        String onlyBase = "only the base of this append-only file was read, not ";
        if (extent == Extent.AT_MOST) {
            return "an append-only file beside it was written later, and up to " + size
                    + " of its commands were not read. For a report as of the dump's own time, give --rdb the dump itself";
        }
        if (extent == Extent.AT_LEAST || (extent == Extent.UNKNOWN && isBase)) {
            return onlyBase + "the commands after it"
                    + (bytes + ownBytes == 0 ? "" : ", of which " + size + " are here")
                    + ". Their full size is unknown without the manifest and all that it lists";
        }
        return bytes + ownBytes == 0
                ? null
                : onlyBase + "the " + size
                        + " of commands after it. For all keys, scan a dump from redis-cli --rdb FILE";
    }
}
