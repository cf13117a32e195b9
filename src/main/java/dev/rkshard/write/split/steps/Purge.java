package dev.rkshard.write.split.steps;

import dev.rkshard.base.Failure;
import dev.rkshard.write.split.DoubtfulMembers;
import dev.rkshard.write.split.Expiries;
import dev.rkshard.write.split.LossCheck;
import dev.rkshard.write.split.PassResult;
import dev.rkshard.write.split.Scripts;
import dev.rkshard.write.split.Split;
import dev.rkshard.write.split.SplitKey;
import dev.rkshard.write.split.SplitState;
import dev.rkshard.write.split.SplitState.Phase;
import java.util.ArrayList;
import java.util.List;

/** Frees the retired sources in the background, unless a piece has been lost since, and forgets the split. */
public final class Purge {
    private static final String REFUSED = "Nothing was purged.";

    private Purge() {}

    /** Returns what happened, in sentences. */
    public static List<String> run(Split split, LossCheck check, boolean allowEmptyPieces) {
        List<SplitState> states = split.states();
        List<SplitKey> retired =
                states.stream().filter(Purge::isRetired).map(SplitState::key).toList();
        if (states.stream().allMatch(state -> state.phase() == Phase.NONE)) {
            return List.of("Nothing of " + split.keys().get(0) + " is left to purge.");
        }
        long lost = 0;
        List<PieceLengths> lengths =
                retired.stream().map(key -> PieceLengths.now(split, key)).toList();
        for (SplitKey key : retired) {
            // Once retire has passed, the retired key is itself the record: all that differs is newer in the pieces.
            PassResult pass = check.compare(key.asRetired(), found -> (found.state.unchecked()
                            ? DoubtfulMembers.ofLosingSource(found)
                            : DoubtfulMembers.ofLostPieces(found))
                    .allowingLostPieces(allowEmptyPieces));
            lost += pass.loss.members(pass.lostPieces());
        }
        check.requireNoDoubt(REFUSED);
        retired.forEach(key -> new Expiries(split, key).requireTogether(REFUSED));
        split.confirm(
                retired.isEmpty()
                        ? "The old key is gone without having been retired. This removes the split's state."
                        : (allowEmptyPieces ? Split.discarding(lost) + " " : "") + "This frees the retired "
                                + Split.names(retired) + " with UNLINK. That cannot be undone.");
        lengths.forEach(before -> before.requireNoneShrank(REFUSED));
        List<String> results = new ArrayList<>();
        // The first key's state goes last, since it is what identifies the cluster.
        for (int i = split.keys().size() - 1; i >= 0; i--) {
            SplitKey key = split.keys().get(i);
            if (split.eval(Scripts.PURGE, key.scriptKeys(), retired.contains(key)) == 0) {
                throw reappeared(key);
            }
            if (retired.contains(key)) {
                results.add(0, "Purged " + key.retired().abbreviated() + ".");
            }
        }
        return results.isEmpty() ? List.of("Removed the split's state.") : results;
    }

    private static boolean isRetired(SplitState state) {
        Split split = state.split();
        SplitKey key = state.key();
        boolean retired = state.phase() == Phase.RETIRED;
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
