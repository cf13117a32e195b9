package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.write.Operator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Notes that the pieces were empty before the application wrote them, so that a copy may overwrite what it finds there. */
public final class Begin {
    private Begin() {}

    /** Returns what happened, in sentences. */
    public static List<String> run(Split split, Copy.Permissions permissions, Operator operator) {
        split.requireSource();
        Map<SplitKey, SplitState> fresh = new LinkedHashMap<>();
        for (SplitKey key : split.keys()) {
            SplitState state = split.state(key);
            if (state.phase() == SplitState.Phase.NONE) {
                split.existingPieces(key).stream().findFirst().ifPresent(piece -> {
                    throw Failure.refused(
                            piece.abbreviated() + " is not empty, so it is too late to begin. If the application "
                                    + "already writes to both layouts, go on with split copy --dual-write.");
                });
                fresh.put(key, state);
            }
        }
        if (fresh.isEmpty()) {
            return List.of("The split of " + split.keys().get(0) + " has already begun.");
        }
        permissions.checkedMemory(split);
        operator.confirm("This writes the split's state to "
                + split.keys().get(0).state().abbreviated() + ", and nothing else.");
        fresh.forEach((key, state) -> state.advance(split, key, SplitState.Phase.COPYING, "onlyBegun", true));
        return List.of("The split of " + split.keys().get(0) + " has begun, and its pieces fit.");
    }
}
