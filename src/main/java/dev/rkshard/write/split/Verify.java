package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.write.Operator;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares every collection of a split with its pieces, and writes nothing to the cluster. */
public final class Verify {
    private static final Duration BETWEEN_PASSES = Duration.ofMillis(100);
    private static final Duration BETWEEN_SAVES = Duration.ofSeconds(2);
    private static final Duration LONGEST_FOLLOW = Duration.ofHours(24);

    /**
     * What was found.
     *
     * @param passed without a record, the layouts are equal; with one, the pieces lack nothing
     * @param notes sentences on what stands in the way, or is not proven
     */
    public record Outcome(List<Verification> keys, boolean passed, List<String> notes) {}

    private final Split split;
    private final Review review;
    private final Operator operator;

    public Verify(Split split, Review review, Operator operator) {
        this.split = split;
        this.review = review;
        this.operator = operator;
    }

    /** Writes the record only if it passes. */
    public Outcome run(@Nullable OutputFile record) {
        split.requireSource();
        Map<SplitKey, Long> expiries = new HashMap<>();
        Outcome outcome = compare(expiries, false);
        if (outcome.passed()) {
            // Resuming a copy overwrites the pieces, so the application must get no green light before it ends.
            split.keys().forEach(review::requireFinishedCopy);
            expiries.forEach((key, expiry) -> review.history(key).becomeRecord(expiry));
            if (record != null) {
                review.save(record);
            }
        }
        return outcome;
    }

    private Outcome compare(Map<SplitKey, Long> expiriesSeen, boolean back) {
        List<String> caveats = new ArrayList<>();
        List<Verification> found = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (SplitKey key : split.keys()) {
            Expiries expiries = new Expiries(split, key);
            long expiry = expiries.ofSource();
            expiriesSeen.put(key, expiry);
            Pass pass = review.compare(key, back ? Doubts::ofLosingPieces : Doubts::ofLosingSource);
            caveats.addAll(pass.caveats());
            review.history(key).habits.addAll(review.hasDoubts() ? Set.of() : pass.habits());
            Set<KeyName> otherTtl = new HashSet<>(expiries.unexplainedBy(review.history(key)));
            otherTtl.addAll(expiries.leftBehindSince(expiry));
            otherTtl.addAll(
                    expiries.leftBehindSince(requireNonNullElse(split.state(key).copiedExpiry(), Expiries.NO_TTL)));
            found.add(pass.verification(otherTtl.size()));
            if (!otherTtl.isEmpty() && !back) {
                notes.add(Units.count(otherTtl.size(), "piece") + " of " + key + " would expire at another time. "
                        + Expiries.SLIDING);
            }
        }
        if (review.hasDoubts()) {
            notes.add(review.describe() + " " + review.list());
        }
        return new Outcome(found, notes.isEmpty(), notes.isEmpty() ? caveats : notes);
    }

    /**
     * Keeps the record current through the cutover, until the source has gained nothing for this long. Otherwise a member that is
     * added to both layouts after the record, and then removed from its piece alone, looks like a write that missed its piece.
     * On the way {@code back}, the layouts change places.
     */
    public Outcome follow(OutputFile record, Duration quietFor, boolean back) {
        String leaving = back ? "the pieces" : "the old key";
        operator.note("Recorded. The application may now stop writing " + leaving
                + ". Following until there has been no write there for " + Units.duration(quietFor) + "...");
        Map<SplitKey, Comparison> comparisons = new LinkedHashMap<>();
        split.keys().forEach(key -> comparisons.put(key, new Comparison(split, key, review.history(key), null)));
        Instant start = Instant.now();
        Instant written = start;
        Instant saved = start;
        for (boolean quiet = false; !quiet; ) {
            Instant begun = Instant.now();
            for (SplitKey key : split.keys()) {
                Pass pass = new Pass(split, key, review.history(key));
                requireNonNull(comparisons.get(key)).pass(pass);
                if (!back) {
                    requireNoLoss(pass);
                    review.history(key).habits.addAll(pass.habits());
                }
                written = pass.sawWritesTo(back ? Side.PIECE : Side.SOURCE) ? Instant.now() : written;
            }
            quiet = begun.isAfter(written.plus(quietFor));
            if (Instant.now().isAfter(saved.plus(BETWEEN_SAVES))) {
                review.save(record);
                saved = Instant.now();
            }
            if (begun.isAfter(start.plus(LONGEST_FOLLOW))) {
                throw Failure.refused("The application still writes " + leaving + " after "
                        + Units.duration(LONGEST_FOLLOW) + ". The record is current up to now.");
            }
            split.cluster().cancellation().sleep(BETWEEN_PASSES);
        }
        comparisons.values().forEach(Comparison::finish);
        review.save(record);
        split.keys().forEach(key -> review.history(key).followed(back ? Side.SOURCE : Side.PIECE));
        return compare(new HashMap<>(), back);
    }

    /** The record on disk stays as it was, so that it shows the loss to every later step. */
    private void requireNoLoss(Pass pass) {
        BitSet lost = pass.lostPieces();
        if (!lost.isEmpty()) {
            throw Failure.refused(pass.loss.describe(lost) + " The record is from before that.");
        }
    }
}
