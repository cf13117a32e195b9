package dev.rkshard.tally;

import dev.rkshard.model.survey.Margin;
import org.jspecify.annotations.Nullable;

/** What the drawn keys of a pattern, tag or shard stand for besides themselves, and with what error. */
final class Extrapolation {
    /** Fewer may have been drawn by luck, and would make a family of what is one key. */
    private static final int LEAST_DRAWS = 8;

    private static final double ERRORS_IN_95_PERCENT = 2;

    /** Where all draws are alike, keys that would have made up so many may still be different. */
    private static final int UNSEEN_DRAWS = 3;

    /** A tag lies in one slot, so it does not stand for the slots that were passed over. */
    private final boolean oneSlot;

    private long draws;
    double moreKeys;
    double moreBytes;
    private double variance;
    private double doubt;
    private double countError;

    private @Nullable Stratum open;
    private double sum;
    private double squares;

    Extrapolation(boolean oneSlot) {
        this.oneSlot = oneSlot;
    }

    void add(long bytes, Stratum from) {
        if (from != open) {
            close();
            open = from;
        }
        double others = (oneSlot ? from.weightWithin() : from.weight()) - 1;
        draws++;
        countError += from.keysError * others * (double) bytes;
        moreKeys += others;
        moreBytes += others * (double) bytes;
        sum += (double) bytes;
        squares += (double) bytes * (double) bytes;
    }

    /** For a key that was not scaled up, though there may be more like it. */
    void addDoubt(double bytes) {
        doubt += bytes;
    }

    /** The variance of a sample in two stages: of the strata, and of the keys within each. */
    private void close() {
        if (open != null) {
            double chance = oneSlot ? 1 : open.chance;
            double spread = open.drawn > 1 ? (squares - sum * sum / open.drawn) / (open.drawn - 1) : squares;
            double within = open.keys * (open.weightWithin() - 1) * Math.max(0, spread);
            variance += (1 - chance) * Math.pow(sum * open.weightWithin() / chance, 2) + within / chance;
        }
        open = null;
        sum = 0;
        squares = 0;
    }

    void absorb(Extrapolation other) {
        other.close();
        draws += other.draws;
        moreKeys += other.moreKeys;
        moreBytes += other.moreBytes;
        variance += other.variance;
        doubt += other.doubt;
        countError += other.countError;
    }

    private boolean isTelling() {
        return draws >= LEAST_DRAWS;
    }

    long tellingKeys() {
        return isTelling() ? Math.round(moreKeys) : 0;
    }

    long tellingBytes() {
        return isTelling() ? Math.round(moreBytes) : 0;
    }

    long samplingError() {
        close();
        return Math.round(countError
                + Math.max(ERRORS_IN_95_PERCENT * Math.sqrt(variance), UNSEEN_DRAWS * moreBytes / Math.max(1, draws)));
    }

    Margin margin(long seenKeys, boolean sized) {
        return new Margin(seenKeys, isTelling() && sized ? samplingError() + Math.round(doubt) : null);
    }
}
