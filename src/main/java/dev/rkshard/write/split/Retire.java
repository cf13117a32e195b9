package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Units;
import dev.rkshard.redis.Reply;
import dev.rkshard.write.Operator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the sources out of service by renaming them, if nothing is lost by that and nobody uses them. */
public final class Retire {
    /**
     * What the user asks and vouches for.
     *
     * @param receipt explains members that the application has changed in the pieces since a verify
     * @param acceptedDifferences how many unexplained members of each source may differ
     */
    public record Terms(
            Duration quietFor,
            boolean assumeUnused,
            @Nullable Receipt receipt,
            long acceptedDifferences,
            boolean allowEmptyPieces) {}

    private final Split split;
    private final Terms terms;
    private final Operator operator;
    private final ReadWatch fallback;

    /** The fallback watches where idle times tell nothing. */
    public Retire(Split split, Terms terms, Operator operator, ReadWatch fallback) {
        this.split = split;
        this.terms = terms;
        this.operator = operator;
        this.fallback = fallback;
    }

    /** Returns what happened, in sentences. */
    public List<String> run() {
        Map<SplitKey, SplitState> live = new LinkedHashMap<>();
        boolean anyRetired = false;
        for (SplitKey key : split.keys()) {
            SplitState state = split.state(key);
            anyRetired |= state.phase() == SplitState.Phase.RETIRED;
            if (split.exists(key.source())) {
                requireRetirable(key, state);
                live.put(key, state);
            }
        }
        List<SplitKey> keys = List.copyOf(live.keySet());
        if (keys.isEmpty()) {
            if (!anyRetired) {
                throw Failure.refused(split.keys().get(0) + " does not exist, so there is nothing to retire.");
            }
            return List.of(split.keys().get(0) + " is already retired.");
        }
        operator.confirm("This checks that the pieces hold all of " + Split.names(keys) + ", watches for "
                + Units.duration(terms.quietFor()) + " that nobody uses it, and renames it. split abort undoes that.");
        Map<SplitKey, WriteWatch> watches = new LinkedHashMap<>();
        try {
            keys.forEach(key -> watches.put(key, new WriteWatch(split.masters(), key.source())));
            List<String> results = new ArrayList<>();
            keys.forEach(key -> requireNothingLost(key, results));
            requireUnread(keys.stream().map(SplitKey::source).toList(), results);
            renameAll(watches, live, results);
            return results;
        } finally {
            watches.values().forEach(WriteWatch::close);
        }
    }

    private void requireRetirable(SplitKey key, SplitState state) {
        if (state.phase() == SplitState.Phase.RETIRED) {
            throw Purge.reappeared(key);
        }
        if (state.phase() == SplitState.Phase.ABORTING) {
            throw Failure.refused("The split of " + key + " is being aborted. Finish that, or run split copy again.");
        }
        if (split.exists(key.retired())) {
            throw Failure.refused(
                    key.retired().abbreviated() + " exists, and retiring " + key + " would overwrite it.");
        }
        split.existingPieces(key);
    }

    private void requireNothingLost(SplitKey key, List<String> results) {
        operator.note("Comparing " + key + " with its pieces...");
        Values values = new Values(split, key);
        Doubts doubts = Pass.undisturbed(split, () -> {
            Doubts found = new Doubts();
            new Comparison(
                            split,
                            key,
                            null,
                            look -> found.add(values.fingerprint(look.spot().member(), look.source())))
                    .source();
            return found;
        });
        long unexplained = doubts.unexplainedBy(terms.receipt());
        if (unexplained > terms.acceptedDifferences()) {
            throw Failure.refused(key + " was not retired: its pieces lack or differ in "
                    + Units.count(unexplained, "member")
                    + (terms.receipt() == null
                            ? ". If the application still writes it, run split copy. If it has moved on to the pieces, "
                                    + "give the record of an earlier split verify with --verified."
                            : " whose values the recorded verify did not see. If the application wrote both layouts "
                                    + "from then until it moved on, the pieces are newer: add --accept-differences "
                                    + unexplained + "."));
        }
        Doubts ttl = new Doubts();
        List<KeyName> sooner = new Expiries(split, key).differing(true);
        sooner.forEach(piece -> ttl.add(Receipt.ttlPrint(values)));
        if (ttl.unexplainedBy(terms.receipt()) > 0) {
            throw Failure.refused(key + " was not retired: " + sooner.get(0).abbreviated()
                    + " expires sooner than it does. Give the pieces its TTL.");
        }
        if (doubts.count() > 0) {
            if (!terms.allowEmptyPieces()) {
                split.requirePieces(key);
            }
            results.add("The pieces of " + key + " have moved on in " + Units.count(doubts.count(), "member") + ": "
                    + Units.count(doubts.count() - unexplained) + " since the recorded verify, and "
                    + Units.count(unexplained) + " on your word.");
        }
    }

    private void requireUnread(List<KeyName> sources, List<String> results) {
        if (terms.quietFor().isZero() && terms.assumeUnused()) {
            results.add("Reads were not watched.");
            return;
        }
        operator.note("Watching for " + Units.duration(terms.quietFor()) + " that nobody uses it...");
        String blind = new IdleWatch(split).watch(sources, terms.quietFor());
        if (blind == null) {
            return;
        }
        operator.note(blind + " Listening with MONITOR instead...");
        String deaf = fallback.watch(sources, terms.quietFor());
        split.cluster().cancellation().throwIfCancelled();
        if (deaf != null && !terms.assumeUnused()) {
            throw Failure.refused("Nothing was retired, since reads cannot be watched. " + blind + " " + deaf
                    + " If you know that nobody reads the source, add --assume-unused.");
        }
        if (deaf != null) {
            results.add("Reads could not be watched. " + deaf);
        }
    }

    /** Sources in different slots cannot be renamed at once, so a refusal puts back those before it. */
    private void renameAll(Map<SplitKey, WriteWatch> watches, Map<SplitKey, SplitState> states, List<String> results) {
        List<SplitKey> renamed = new ArrayList<>();
        try {
            watches.forEach((key, watch) -> {
                SplitState.Phase phase = requireNonNull(states.get(key)).phase();
                Reply done = watch.commit(Request.script(Scripts.RETIRE, key.scriptKeys(), split.planId(), phase));
                if (done == null) {
                    throw Failure.refused(key + " was written during the check, so it was not retired. "
                            + "Stop every writer of the old key first.");
                }
                if (done.asLong() == 0) {
                    throw SplitState.overtaken(key);
                }
                renamed.add(key);
                results.add("Retired " + key + " as " + key.retired().abbreviated() + ".");
            });
        } catch (Failure e) {
            renamed.forEach(key -> operator.note(Abort.restore(split, key)));
            throw e;
        }
    }
}
