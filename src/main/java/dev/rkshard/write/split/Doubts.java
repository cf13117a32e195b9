package dev.rkshard.write.split;

import dev.rkshard.base.Units;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The members that a step cannot go on without settling. Each step asks the same comparison what giving up one layout would lose.
 *
 * @param lostPieces all that these lack is doubtful too
 */
record Doubts(Pass pass, Set<Standing> standings, BitSet lostPieces) {
    private static final Set<Standing> ANY_DIFFERENCE = EnumSet.complementOf(EnumSet.of(Standing.AGREED));

    static Doubts none(Pass pass) {
        return new Doubts(pass, Set.of(), new BitSet());
    }

    static Doubts ofLostPieces(Pass pass) {
        return new Doubts(pass, Set.of(), pass.lostPieces());
    }

    private static Doubts ofAnyDifference(Pass pass) {
        return new Doubts(pass, ANY_DIFFERENCE, new BitSet());
    }

    /** What would be lost with the source. A member written in both is fine, unless a write is known to have missed. */
    static Doubts ofLosingSource(Pass pass, History history) {
        if (!history.isRecorded()) {
            return ofAnyDifference(pass);
        }
        Set<Standing> doubtful = EnumSet.of(Standing.SOURCE_NEWER, Standing.UNRECORDED, Standing.MISPLACED);
        if (!pass.overtakenByChance()) {
            doubtful.add(Standing.OVERTAKEN);
        }
        Doubts doubts = new Doubts(pass, doubtful, pass.lostPieces());
        return pass.count(Standing.SOURCE_NEWER) > 0 ? doubts.withBothWritten() : doubts;
    }

    /** Overwriting cannot be undone, so a member written in both is a conflict unless others show that writes went to both. */
    static Doubts ofOverwritingSource(Pass pass, History history) {
        Doubts doubts = ofLosingSource(pass, history);
        return pass.dualWrites == 0 ? doubts.withBothWritten() : doubts;
    }

    /** What would be lost with the pieces. */
    static Doubts ofLosingPieces(Pass pass, History history) {
        if (!history.isRecorded() || history.followedTo() == Side.PIECE) {
            return ofAnyDifference(pass);
        }
        Doubts doubts = new Doubts(
                pass, EnumSet.of(Standing.PIECE_NEWER, Standing.UNRECORDED, Standing.MISPLACED), new BitSet());
        // Both were written, but the application may have moved on to the pieces rather than back to the source.
        return pass.count(Standing.PIECE_NEWER) > 0
                        || (pass.dualWrites == 0 && history.followedTo() == null)
                        || pass.count(Standing.SOURCE_NEWER) == 0
                ? doubts.withBothWritten()
                : doubts;
    }

    private Doubts withBothWritten() {
        Set<Standing> more = EnumSet.of(Standing.BOTH_WRITTEN, Standing.OVERTAKEN);
        more.addAll(standings);
        return new Doubts(pass, more, lostPieces);
    }

    Doubts allowingLostPieces(boolean allowed) {
        return allowed ? new Doubts(pass, standings, new BitSet()) : this;
    }

    boolean isEmpty() {
        return lostPieces.isEmpty() && standings.stream().allMatch(standing -> pass.count(standing) == 0);
    }

    boolean isLost(MemberPair pair) {
        return lostPieces.get(pair.member().piece()) && PieceLoss.isLackingOrLower(pair);
    }

    /** In sentences. */
    String describe(SplitKey key, History history) {
        if (!history.isRecorded() && !standings.isEmpty()) {
            return key + " and its pieces differ (" + pass.verification(0).summary()
                    + "), and there is no record to tell which is newer.";
        }
        String kinds = standings.stream()
                .filter(standing -> pass.count(standing) > 0)
                .map(standing -> Units.count(pass.count(standing), "member") + " "
                        + switch (standing) {
                            case SOURCE_NEWER -> "changed in the old key alone";
                            case PIECE_NEWER -> "changed in a piece alone";
                            case BOTH_WRITTEN, AGREED -> "changed in both, and not alike";
                            case OVERTAKEN -> "changed in the old key alone, and later in a piece";
                            case UNRECORDED -> "that the record never saw agree";
                            case MISPLACED -> "in the wrong piece";
                        })
                .collect(Collectors.joining("; "));
        if (standings.contains(Standing.SOURCE_NEWER)
                && 2 * Math.min(pass.count(Standing.SOURCE_NEWER), pass.count(Difference.EXTRA)) > pass.inPieces) {
            kinds +=
                    ". It lacks most of what the pieces hold, so it may have expired or been evicted, and written anew";
        }
        return ((kinds.isEmpty() ? "" : "Against the record, " + key + " has " + kinds + ". ")
                        + (lostPieces.isEmpty() ? "" : pass.loss.describe(lostPieces)))
                .strip();
    }
}
