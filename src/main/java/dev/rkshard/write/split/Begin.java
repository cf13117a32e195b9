package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.write.split.SplitState.Phase;
import java.util.List;

/** Notes that the pieces were empty before the application wrote them, so that a copy may overwrite what it finds there. */
public record Begin(Split split, MemoryGuard memory, boolean cache) {

    /** Returns what happened, in sentences. */
    public List<String> run() {
        split.requireSource();
        List<SplitState> fresh = split.states().stream()
                .filter(state -> state.phase() == Phase.NONE)
                .toList();
        for (SplitState state : fresh) {
            List<KeyName> existing = split.existingPieces(state.key());
            if (!existing.isEmpty()) {
                throw Failure.refused(
                        existing.get(0).abbreviated() + " is not empty, so it is too late to begin. If the application "
                                + "already writes to both layouts, go on with split copy --dual-write.");
            }
        }
        if (fresh.isEmpty()) {
            return List.of("The split of " + split.keys.get(0) + " has already begun.");
        }
        memory.requirePiecesFit(cache);
        split.confirm(
                "This writes the split's state to " + split.keys.get(0).state().abbreviated() + ", and nothing else.");
        fresh.forEach(state -> state.advance(Phase.COPYING, "onlyBegun", true));
        return List.of("The split of " + split.keys.get(0) + " has begun, and its pieces fit.");
    }
}
