package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Units;
import dev.rkshard.write.Operator;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Fills the pieces, and reconciles them with the source until a whole pass finds nothing to do. */
public final class Copy {
    private static final int MOST_PASSES = 8;
    /** A member is held as scanned, as read from both layouts, and in a growing send buffer. */
    private static final int COPIES_IN_MEMORY = 10;

    /**
     * What the user vouches for.
     *
     * @param dualWrite the application writes to both layouts, so the pieces may exist already
     * @param sourceWins what only the pieces hold may be overwritten or removed
     */
    public record Permissions(boolean dualWrite, boolean sourceWins, boolean skipMemoryCheck) {}

    private final Split split;
    private final Permissions permissions;
    private final Operator operator;
    private final MemoryGuard memory;

    public Copy(Split split, Permissions permissions, Operator operator) {
        this.split = split;
        this.permissions = permissions;
        this.operator = operator;
        this.memory = new MemoryGuard(split, !permissions.skipMemoryCheck());
    }

    /** Returns what happened, in sentences. */
    public List<String> run() {
        split.requireSource();
        split.keys().forEach(Copy::requireHeap);
        Map<SplitKey, SplitState> work = new LinkedHashMap<>();
        List<String> results = new ArrayList<>();
        for (SplitKey key : split.keys()) {
            SplitState state = split.state(key);
            if (needsCopy(key, state)) {
                work.put(key, state);
            } else {
                results.add(key + " and its pieces already agree.");
            }
        }
        if (work.isEmpty()) {
            return results;
        }
        memory.requireRoomForTheRest();
        operator.confirm("This copies " + Split.names(List.copyOf(work.keySet())) + " into "
                + Units.count(split.keys().get(0).pieces().size(), "piece") + (work.size() > 1 ? " each" : "")
                + ", and changes or removes what differs there. The source is not changed.");
        work.replaceAll((key, state) ->
                state.advance(split.masters(), key, split.planId(), SplitState.Phase.COPYING, state.digest()));
        Map<SplitKey, String> digests = new HashMap<>();
        work.keySet().forEach(key -> digests.put(key, reconcile(key, results)));
        work.forEach((key, state) -> state.advance(
                split.masters(), key, split.planId(), SplitState.Phase.COPIED, requireNonNull(digests.get(key))));
        return results;
    }

    private static void requireHeap(SplitKey key) {
        long largest = requireNonNullElse(key.planned().source().largestMemberBytes(), 0L);
        if (largest * COPIES_IN_MEMORY > Runtime.getRuntime().maxMemory()) {
            throw Failure.usage("One member of " + key + " takes " + Units.bytes(largest) + ", too much for this heap. "
                    + "Run with JAVA_OPTS=-Xmx" + (largest * COPIES_IN_MEMORY / Units.MIB + 64) + "m.");
        }
    }

    /** Refuses wherever the pieces may hold something that the source does not. */
    private boolean needsCopy(SplitKey key, SplitState state) {
        List<KeyName> existing = split.existingPieces(key);
        if (state.phase() == SplitState.Phase.COPYING
                || (existing.isEmpty() && state.phase() != SplitState.Phase.COPIED)) {
            return true;
        }
        if (state.phase() == SplitState.Phase.NONE && !permissions.dualWrite()) {
            throw Failure.refused(existing.get(0).abbreviated() + " is not empty, and this split did not write it. "
                    + "If the application already writes to both layouts, add --dual-write.");
        }
        if (permissions.sourceWins()) {
            return true;
        }
        if (state.phase() == SplitState.Phase.NONE) {
            requireNoStrangers(key);
            return true;
        }
        operator.note(key + " was copied before. Comparing first...");
        Pass pass = Pass.undisturbed(split, () -> Pass.run(split, key, null, look -> {}));
        split.requireSourceWhole(key);
        if (pass.found().differences() > 0 && !pass.digest().equals(state.digest())) {
            throw Failure.refused("The pieces of " + key + " have changed since they were copied, and differ from it ("
                    + pass.found().summary()
                    + "). If the application has moved on to them, a copy would undo its writes. "
                    + "If it still writes the source first, add --source-wins.");
        }
        return pass.found().differences() > 0;
    }

    /** An application that writes the source first puts nothing into a piece that the source lacks. */
    private void requireNoStrangers(SplitKey key) {
        Set<Difference> strange = EnumSet.noneOf(Difference.class);
        new Comparison(split, key, null, look -> strange.add(Difference.of(look))).pieces();
        if (strange.contains(Difference.MISPLACED)) {
            throw misplaced(key);
        }
        if (strange.contains(Difference.EXTRA)) {
            throw Failure.refused("The pieces hold members that " + key + " lacks, and a copy would remove them. "
                    + "split verify counts them; if they are to go, add --source-wins.");
        }
    }

    private static Failure misplaced(SplitKey key) {
        return Failure.refused(
                "Members of " + key + " are in the wrong piece, so the application does not route as the plan "
                        + "does. Check it against the plan's test vectors; then --source-wins removes them.");
    }

    /** Returns the digest of the pieces. */
    private String reconcile(SplitKey key, List<String> results) {
        Repair repair = new Repair(split, key, memory, permissions.sourceWins());
        for (int number = 1; number <= MOST_PASSES; number++) {
            long before = repair.attempted();
            Pass pass = Pass.run(split, key, repair, look -> {});
            long repairs = repair.attempted() - before;
            operator.note("Pass " + number + " over " + key + ": " + Units.count(repairs, "member")
                    + " to write or remove" + (pass.disturbed() ? ", and a master was lost." : "."));
            if (pass.found().misplaced() > 0) {
                throw misplaced(key);
            }
            if (repairs == 0 && pass.found().differences() == 0 && !pass.disturbed()) {
                results.add(key + " and its pieces agree on "
                        + Units.count(pass.found().members(), "member") + " (" + Units.count(repair.written())
                        + " written, " + Units.count(repair.removed()) + " removed).");
                return pass.digest();
            }
        }
        throw Failure.refused(
                key + " and its pieces still drift apart after " + MOST_PASSES + " passes. Check that every "
                        + "writer writes to both layouts, the source first and within --settle, then run this again.");
    }
}
