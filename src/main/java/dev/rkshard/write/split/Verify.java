package dev.rkshard.write.split;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.write.compare.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares every collection of a split with its pieces, and writes nothing to the cluster. */
public record Verify(Split split, LossCheck check) {
    /**
     * What was found.
     *
     * @param passed without a record, the layouts are equal; with one, the pieces lack nothing
     * @param notes sentences on what stands in the way, or is not proven
     */
    public record Outcome(List<Verification> keys, boolean passed, List<String> notes) {}

    /** Writes the record only if it passes. */
    public Outcome run(@Nullable OutputFile record, Side kept) {
        split.requireSource();
        Map<SplitKey, Long> expiries = new HashMap<>();
        split.keys.forEach(key -> expiries.put(key, new Expiries(split, key).ofSource()));
        Outcome outcome = compare(check.hasRecord() ? kept : Side.PIECE);
        if (outcome.passed()) {
            // Resuming a copy overwrites the pieces, so the application must get no green light before it ends.
            split.keys.forEach(check::requireFinishedCopy);
            expiries.forEach((key, expiry) -> check.baseline(key).becomeRecord(expiry));
            if (record != null) {
                check.save(record);
            }
        }
        return outcome;
    }

    /** Passes if the layout that is {@code kept} lacks nothing. */
    Outcome compare(Side kept) {
        List<String> caveats = new ArrayList<>();
        List<Verification> found = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (SplitKey key : split.keys) {
            Expiries expiries = new Expiries(split, key);
            long expiry = expiries.ofSource();
            PassResult pass = check.compare(
                    key, kept == Side.SOURCE ? DoubtfulMembers::ofLosingPieces : DoubtfulMembers::ofLosingSource);
            caveats.addAll(pass.caveats());
            check.baseline(key).patterns.addAll(check.hasDoubts() ? Set.of() : pass.patterns());
            Set<KeyName> otherTtl = new HashSet<>(expiries.unexplainedBy(check.baseline(key)));
            otherTtl.addAll(expiries.leftBehindSince(expiry));
            otherTtl.addAll(
                    expiries.leftBehindSince(requireNonNullElse(split.state(key).copiedExpiry(), Expiries.NO_TTL)));
            found.add(pass.verification(otherTtl.size()));
            if (!otherTtl.isEmpty() && kept == Side.PIECE) {
                notes.add(Units.count(otherTtl.size(), "piece") + " of " + key + " would expire at another time. "
                        + Expiries.SLIDING);
            }
        }
        if (check.hasDoubts()) {
            notes.add(check.describe() + " " + check.list());
        }
        return new Outcome(found, notes.isEmpty(), notes.isEmpty() ? caveats : notes);
    }
}
