package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.write.Operator;
import java.util.ArrayList;
import java.util.List;

/** Frees the retired sources in the background, unless a piece has been lost since, and forgets the split. */
public final class Purge {
    private static final String REFUSED = "Nothing was purged.";

    private Purge() {}

    /** Returns what happened, in sentences. */
    public static List<String> run(Split split, Review review, boolean allowEmptyPieces, Operator operator) {
        List<SplitKey> retired =
                split.keys().stream().filter(key -> isRetired(split, key)).toList();
        if (retired.isEmpty()
                && split.keys().stream().allMatch(key -> split.state(key).phase() == SplitState.Phase.NONE)) {
            return List.of("Nothing of " + split.keys().get(0) + " is left to purge.");
        }
        long lost = 0;
        List<PieceLengths> lengths =
                retired.stream().map(key -> PieceLengths.now(split, key)).toList();
        for (SplitKey key : retired) {

            // Once retire has passed, the retired key is itself the record: all that differs is newer in the pieces.
            boolean unchecked = split.state(key).unchecked();
            Pass pass = review.compare(
                    key.asRetired(),
                    (found, history) -> (unchecked ? Doubts.ofLosingSource(found, history) : Doubts.ofLostPieces(found))
                            .allowingLostPieces(allowEmptyPieces));
            lost += pass.loss.members(pass.lostPieces());
        }
        review.requireNoDoubt(REFUSED);
        retired.forEach(key -> new Expiries(split, key).requireTogether(REFUSED));
        operator.confirm(
                retired.isEmpty()
                        ? "The old key is gone without having been retired. This removes the split's state."
                        : (allowEmptyPieces ? Split.discarding(lost) + " " : "") + "This frees the retired "
                                + Split.names(retired) + " with UNLINK. That cannot be undone.");
        lengths.forEach(before -> before.requireNoneShrank(REFUSED));
        List<String> results = new ArrayList<>();
        // The first key's state goes last, since it is what identifies the cluster.
        for (int i = split.keys().size() - 1; i >= 0; i--) {
            SplitKey key = split.keys().get(i);
            if (split.masters()
                            .call(Scripts.request(Scripts.PURGE, key.scriptKeys(), retired.contains(key)))
                            .asLong()
                    == 0) {
                throw reappeared(key);
            }
            if (retired.contains(key)) {
                results.add(0, "Purged " + key.retired().abbreviated() + ".");
            }
        }
        return results.isEmpty() ? List.of("Removed the split's state.") : results;
    }

    private static boolean isRetired(Split split, SplitKey key) {
        boolean retired = split.state(key).phase() == SplitState.Phase.RETIRED;
        if (split.exists(key.source())) {
            throw retired
                    ? reappeared(key)
                    : Failure.refused(key + " exists and is not retired. Only split retire can tell that it may go.");
        }
        if (!retired && split.exists(key.retired())) {
            throw Failure.refused(key.retired().abbreviated() + " exists, but this split did not retire it.");
        }
        return retired;
    }

    static Failure reappeared(SplitKey key) {
        return Failure.refused(key + " has reappeared since it was retired, so something still writes it. Stop that "
                + "writer, carry what it wrote over by hand, and UNLINK the new key. The old one is safe in "
                + key.retired().abbreviated() + ".");
    }
}
