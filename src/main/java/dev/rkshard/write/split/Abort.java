package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Units;
import dev.rkshard.write.Operator;
import dev.rkshard.write.WriteCommand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Goes one stage back: restores the retired sources if there are any, and else removes the pieces. */
public final class Abort {
    private static final long NAME_TAKEN = 0;
    private static final long OVERDUE = 2;

    private final Split split;
    private final @Nullable Receipt receipt;
    private final boolean sourceWins;
    private final Operator operator;

    /** The receipt explains members that the application has changed in the source since a verify. */
    public Abort(Split split, @Nullable Receipt receipt, boolean sourceWins, Operator operator) {
        this.split = split;
        this.receipt = receipt;
        this.sourceWins = sourceWins;
        this.operator = operator;
    }

    /** Returns what happened, in sentences. */
    public List<String> run() {
        Map<SplitKey, SplitState> states = new LinkedHashMap<>();
        split.keys().forEach(key -> states.put(key, split.state(key)));
        List<SplitKey> retired = states.entrySet().stream()
                .filter(entry -> entry.getValue().phase() == SplitState.Phase.RETIRED)
                .map(Map.Entry::getKey)
                .toList();
        return retired.isEmpty() ? removePieces(states) : restoreAll(retired);
    }

    private List<String> restoreAll(List<SplitKey> retired) {
        for (SplitKey key : retired) {
            if (split.exists(key.source())) {
                throw Purge.reappeared(key);
            }
            if (!split.exists(key.retired())) {
                throw Failure.refused(key.retired().abbreviated() + " is gone, so " + key + " cannot be restored.");
            }
        }
        operator.confirm("This gives the retired " + Split.names(retired)
                + (retired.size() > 1 ? " their names and TTLs" : " its name and TTL") + " back. The pieces stay.");
        List<String> results = new ArrayList<>();
        retired.forEach(key -> results.add(restore(split, key)));
        results.add("The pieces are still there, and what was written only to them is not in the source: split verify "
                + "counts that. Another split abort removes them.");
        return results;
    }

    static String restore(Split split, SplitKey key) {
        long outcome = split.masters()
                .call(Request.script(Scripts.RESTORE, key.scriptKeys()))
                .asLong();
        if (outcome == NAME_TAKEN) {
            throw Purge.reappeared(key);
        }
        return "Restored " + key + (outcome == OVERDUE ? " without its TTL, which has run out meanwhile." : ".");
    }

    private List<String> removePieces(Map<SplitKey, SplitState> states) {
        List<SplitKey> filled = split.keys().stream()
                .filter(key -> !split.existingPieces(key).isEmpty())
                .toList();
        if (filled.isEmpty() && states.values().stream().allMatch(state -> state.phase() == SplitState.Phase.NONE)) {
            return List.of("There is nothing to undo.");
        }
        if (!filled.isEmpty()) {
            split.requireSource();
        }
        Map<SplitKey, List<Long>> digests = new LinkedHashMap<>();
        filled.forEach(key -> digests.put(key, requireNothingLost(key, requireNonNull(states.get(key)))));
        operator.confirm("This removes the pieces of " + Split.names(split.keys())
                + " with UNLINK, and the split's state. " + "The application must no longer use them.");
        states.forEach((key, state) ->
                state.advance(split.masters(), key, split.planId(), SplitState.Phase.ABORTING, state.digest()));
        List<String> results = new ArrayList<>();
        digests.forEach((key, checked) -> {
            for (int piece = 0; piece < checked.size(); piece++) {
                remove(key, piece, checked.get(piece));
            }
            results.add("Removed the pieces of " + key + ".");
        });
        for (SplitKey key : split.keys()) {
            List<KeyName> back = split.existingPieces(key);
            if (!back.isEmpty()) {
                throw stillWritten(back.get(0));
            }
        }
        split.masters()
                .run(split.keys().stream()
                        .map(key -> Request.on(key.state(), WriteCommand.UNLINK))
                        .toList());
        return results.isEmpty() ? List.of("There were no pieces. Removed the split's state.") : results;
    }

    /** Returns the digest of each piece as it was checked. */
    private List<Long> requireNothingLost(SplitKey key, SplitState state) {
        if (state.phase() == SplitState.Phase.NONE) {
            throw Failure.refused(
                    "The pieces of " + key + " are not this split's to remove: no split copy of this plan "
                            + "has run, or the split was finished.");
        }
        if (!sourceWins) {
            split.requireSourceWhole(key);
        }
        Values values = new Values(split, key);
        Doubts doubts = new Doubts();
        List<Long> digests = new Comparison(
                        split,
                        key,
                        null,
                        look -> doubts.add(values.fingerprint(look.spot().member(), look.piece())))
                .pieces();
        if (sourceWins || Comparison.total(digests).equals(state.digest())) {
            return digests;
        }
        if (state.phase() == SplitState.Phase.COPIED && receipt == null) {
            // What a finished copy lacks may have been deleted from the pieces alone.
            new Comparison(split, key, null, look -> {
                        if (look.piece() == null) {
                            doubts.add(0);
                        }
                    })
                    .source();
        }
        long unexplained = doubts.unexplainedBy(receipt);
        if (unexplained > 0) {
            throw Failure.refused("The pieces of " + key + " differ from it in " + Units.count(unexplained, "member")
                    + " and may be the newer, so they were kept. If the source has had every write, "
                    + (receipt == null ? "show that with --verified, or " : "") + "add --source-wins.");
        }
        return digests;
    }

    private void remove(SplitKey key, int index, long checked) {
        KeyName piece = key.piece(index);
        if (!split.exists(piece)) {
            return;
        }
        try (WriteWatch watch = new WriteWatch(split.masters(), piece)) {
            long now = new Comparison(split, key, null, look -> {}).digest(index);
            // The source may have expired while the user was asked.
            split.requireSource();
            if (now != checked || watch.commit(Request.on(piece, WriteCommand.UNLINK)) == null) {
                throw stillWritten(piece);
            }
        }
    }

    private static Failure stillWritten(KeyName piece) {
        return Failure.refused(piece.abbreviated() + " is still being written, so it was kept. Stop the application's "
                + "use of the pieces, then run this again.");
    }
}
