package dev.rkshard.write.split;

import dev.rkshard.model.Units;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Tells a piece that was evicted, expired or lost, and perhaps written anew, from one that the application has thinned. A hash
 * spreads the members, so deletions thin all pieces alike: one that lacks far more than the others was lost, and so were all
 * if they all lack most.
 */
final class PieceLoss {
    /** Chance alone passes this log-likelihood less than once in 100,000 comparisons. */
    private static final double SURPRISE = 12;

    private static final int FEWEST_LACKING = 3;

    private final SplitKey key;
    private final long[] held;
    private final long[] lacking;

    /** Counters that start again from nothing fill a lost piece with all its members, but with smaller numbers. */
    private final long[] lackingOrShrunk;

    PieceLoss(SplitKey key) {
        this.key = key;
        held = new long[key.pieceCount()];
        lacking = new long[held.length];
        lackingOrShrunk = new long[held.length];
    }

    /** Takes a member that the source has, and that its piece once had. */
    void add(MemberPair pair) {
        int piece = pair.member().piece();
        held[piece]++;
        lacking[piece] += pair.piece() == null ? 1 : 0;
        lackingOrShrunk[piece] += isLackingOrShrunk(pair) ? 1 : 0;
    }

    static boolean isLackingOrShrunk(MemberPair pair) {
        if (pair.source() == null || pair.piece() == null) {
            return pair.source() != null;
        }
        Double was = pair.source().equals(pair.piece()) ? null : pair.source().number();
        Double is = was == null ? null : pair.piece().number();
        return was != null && is != null && Math.abs(is) < Math.abs(was) / 2;
    }

    /** With {@code turnover}, the application is known to replace its members, so that all pieces may rightly lack most. */
    BitSet lostPieces(boolean turnover) {
        BitSet lost = new BitSet();
        long gone = LongStream.of(lackingOrShrunk).sum();
        if (!turnover
                && gone >= FEWEST_LACKING
                && 2 * gone > LongStream.of(held).sum()) {
            IntStream.range(0, held.length)
                    .filter(piece -> 2 * lackingOrShrunk[piece] > held[piece])
                    .forEach(lost::set);
        }
        addOutliers(lacking, lost);
        addOutliers(lackingOrShrunk, lost);
        return lost;
    }

    /** Each piece found makes the rest a truer yardstick, so this goes round until it finds no more. */
    private void addOutliers(long[] gone, BitSet lost) {
        for (int known = -1; known < lost.cardinality(); ) {
            known = lost.cardinality();
            int[] rest = IntStream.range(0, held.length)
                    .filter(piece -> !lost.get(piece))
                    .toArray();
            long restHeld = IntStream.of(rest).mapToLong(piece -> held[piece]).sum();
            long restGone = IntStream.of(rest).mapToLong(piece -> gone[piece]).sum();
            for (int piece : rest) {
                double usual = (restGone - gone[piece] + 0.5) / (restHeld - held[piece] + 1);
                double share = (double) gone[piece] / Math.max(1, held[piece]);
                // Members that share a routing id come and go together, so there only a large gap counts.
                boolean far = 1 - share < 0.8 * (1 - usual) || (key.routing().by() == null && share > 2 * usual + 0.02);
                if (far
                        && restHeld > held[piece]
                        && held[piece] * divergence(share, usual) > SURPRISE + Math.log(held.length)) {
                    lost.set(piece);
                }
            }
        }
    }

    private static double divergence(double share, double usual) {
        return (share == 0 ? 0 : share * Math.log(share / usual))
                + (share == 1 ? 0 : (1 - share) * Math.log((1 - share) / (1 - usual)));
    }

    long members(BitSet pieces) {
        return pieces.stream().mapToLong(piece -> lackingOrShrunk[piece]).sum();
    }

    String describe(BitSet lost) {
        int first = lost.nextSetBit(0);
        return Units.count(lost.cardinality(), "piece") + " of " + key + " may have been evicted or lost: "
                + key.piece(first).abbreviated()
                + " lacks " + (lackingOrShrunk[first] > lacking[first] ? "or has started again on " : "")
                + Units.count(lackingOrShrunk[first]) + " of its "
                + Units.count(held[first], "member") + ". The old key may have the only copy of "
                + Units.count(members(lost), "member") + ".";
    }
}
