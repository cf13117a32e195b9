package dev.rkshard.write.split;

/** How a piece can differ from the source. */
public enum Difference {
    /** In the source, but not in its piece. */
    MISSING,
    /** In both, with another value, score or expiry. */
    DIFFERENT,
    /** In its piece, but not in the source. */
    EXTRA,
    /** In a piece that the routing does not put it in. */
    MISPLACED;

    static Difference of(MemberPair pair) {
        if (pair.member().misplaced()) {
            return MISPLACED;
        }
        return pair.piece() == null ? MISSING : pair.source() == null ? EXTRA : DIFFERENT;
    }
}
