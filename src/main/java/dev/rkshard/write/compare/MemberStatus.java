package dev.rkshard.write.compare;

import org.jspecify.annotations.Nullable;

/** What has become of a member since the source and its piece last agreed. */
public enum MemberStatus {
    AGREED(0, "agreed", "that agree"),
    PIECE_NEWER(1, "piece-written", "changed in a piece alone"),
    SOURCE_NEWER(2, "old-written", "changed in the old key alone"),
    BOTH_WRITTEN(3, "both-written", "changed in both, and not alike"),
    /** A number was written to the source alone and then to the piece, where an increment would build on a wrong value. */
    OVERTAKEN(4, "old-written-first", "changed in the old key alone, and later in a piece"),
    /** The two differ, and nothing says that they ever agreed. */
    UNRECORDED(5, "never-agreed", "that the record never saw agree"),
    MISPLACED(6, "wrong-piece", "in the wrong piece"),
    UNWATCHED(7, "both-written-unwatched", "changed in both while no verify followed, which can hide a missed write"),
    /** A number was written in both and was then smaller in the piece. Later increments do not make up for that. */
    BEHIND(8, "piece-behind", "changed in both, with a smaller number in the piece, as after a missed increment");

    private static final MemberStatus[] ALL = values();

    /** Its digit in a record, and its position here. */
    final int code;

    /** Its name in a list of doubts. */
    final String label;

    /** Follows a count of members in a refusal. */
    public final String meaning;

    MemberStatus(int code, String label, String meaning) {
        this.code = code;
        this.label = label;
        this.meaning = meaning;
    }

    static @Nullable MemberStatus of(int code) {
        return code >= 0 && code < ALL.length ? ALL[code] : null;
    }

    /** The three-way comparison, for a member that stood like this when it was last noted. */
    MemberStatus next(boolean equal, boolean sourceChanged, boolean pieceChanged, boolean number) {
        if (number && (this == OVERTAKEN || (this == SOURCE_NEWER && pieceChanged)) && !(equal && sourceChanged)) {
            return this == OVERTAKEN && sourceChanged && !pieceChanged ? SOURCE_NEWER : OVERTAKEN;
        }
        if (this == BEHIND && (sourceChanged ? pieceChanged && !equal : number)) {
            return this;
        }
        if (equal) {
            return AGREED;
        }
        if (this == UNRECORDED || this == UNWATCHED || (!sourceChanged && !pieceChanged && this != AGREED)) {
            return this;
        }
        if (sourceChanged == pieceChanged) {
            // Writes to both layouts do not make up for one that went to the piece alone.
            return this == PIECE_NEWER ? PIECE_NEWER : BOTH_WRITTEN;
        }
        return sourceChanged ? SOURCE_NEWER : PIECE_NEWER;
    }
}
