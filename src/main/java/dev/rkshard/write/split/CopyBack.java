package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.files.OutputFile;
import dev.rkshard.write.Operator;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The way back after the cutover: carries the pieces' newer writes and deletions to the source. */
public final class CopyBack {
    private static final Set<Standing> CARRIED =
            EnumSet.of(Standing.PIECE_NEWER, Standing.BOTH_WRITTEN, Standing.OVERTAKEN);

    private CopyBack() {}

    /** Returns what happened, in sentences. The record is kept current, or a second run would take these writes for the application's. */
    public static List<String> run(
            Split split, Review review, boolean dualWrite, boolean skipMemoryCheck, Operator operator) {
        split.requireSource();
        split.keys().forEach(review::requireFinishedCopy);
        OutputFile record = requireNonNull(review.recordToUpdate());
        long changes = 0;
        long removals = 0;
        for (SplitKey key : split.keys()) {
            Pass pass = review.compare(key, dualWrite ? Doubts::ofLosingSource : Doubts::ofOverwritingSource);
            changes += pass.differences();
            removals += pass.count(Difference.MISSING);
        }
        review.requireNoDoubt("Nothing was copied back.");
        operator.confirm("This carries " + Units.count(changes - removals, "write") + " and "
                + Units.count(removals, "deletion") + " from the pieces to " + Split.names(split.keys())
                + ", with any that follow, and updates " + record.path() + ".");
        List<String> results = new ArrayList<>();
        MemoryGuard memory = new MemoryGuard(split, !skipMemoryCheck);
        for (SplitKey key : split.keys()) {
            Repair repair = new Repair(split, key, CopyBack::winner, memory, true);
            new Expiries(split, key).extendSource();
            Pass pass = repair.untilAgreed(review.history(key), operator, found -> {
                review.judge(key, found, Doubts::ofLosingSource);
                review.requireNoDoubt("The copy back stopped.");
                if (!found.wasDisturbed()) {
                    review.save(record);
                }
            });
            SplitState.finishCopy(split, key, pass);
            results.add(repair.summary(pass));
            results.addAll(pass.caveats());
        }
        return results;
    }

    /** A deletion waits for the next pass, by when it is known not to be the loss of a piece. */
    private static @Nullable Side winner(Comparison.Verdict verdict) {
        boolean justDeleted = verdict.pair().piece() == null && verdict.changed(Side.PIECE);
        return CARRIED.contains(verdict.standing()) && !justDeleted ? Side.PIECE : null;
    }
}
