package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import dev.rkshard.write.Operator;
import java.util.ArrayList;
import java.util.List;

/** Frees the retired sources in the background, and forgets the split. */
public final class Purge {
    private Purge() {}

    /** Returns what happened, in sentences. */
    public static List<String> run(Split split, boolean allowEmptyPieces, Operator operator) {
        List<SplitKey> retired = new ArrayList<>();
        for (SplitKey key : split.keys()) {
            boolean isRetired = split.state(key).phase() == SplitState.Phase.RETIRED;
            if (split.exists(key.source())) {
                throw isRetired
                        ? reappeared(key)
                        : Failure.refused(
                                key + " exists and is not retired. Only split retire can tell that it may go.");
            }
            if (isRetired) {
                if (!allowEmptyPieces) {
                    split.requirePieces(key);
                }
                retired.add(key);
            } else if (split.exists(key.retired())) {
                throw Failure.refused(
                        key.retired().abbreviated() + " exists, but nothing records that this split retired it.");
            }
        }
        if (retired.isEmpty()) {
            return List.of("Nothing of " + split.keys().get(0) + " is left to purge.");
        }
        operator.confirm("This frees the retired " + Split.names(retired) + " with UNLINK. That cannot be undone.");
        List<String> results = new ArrayList<>();
        // The first key's state goes last, since it is what identifies the cluster.
        for (int i = split.keys().size() - 1; i >= 0; i--) {
            SplitKey key = split.keys().get(i);
            if (split.masters()
                            .call(Request.script(Scripts.PURGE, key.scriptKeys()))
                            .asLong()
                    == 0) {
                throw reappeared(key);
            }
            if (retired.contains(key)) {
                results.add(0, "Purged " + key.retired().abbreviated() + ".");
            }
        }
        return results;
    }

    static Failure reappeared(SplitKey key) {
        return Failure.refused(key + " has reappeared since it was retired, so something still writes it. Stop that "
                + "writer, carry what it wrote over by hand, and UNLINK the new key. The old one is safe in "
                + key.retired().abbreviated() + ".");
    }
}
