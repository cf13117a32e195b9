package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What one comparison of a collection with its pieces and its history has found. */
final class Pass implements Consumer<Comparison.Verdict> {
    private static final int EXAMPLES_OF_A_KIND = 3;
    private static final int MOST_TRIES = 5;
    private static final int FEWEST_FOR_A_HABIT = 20;

    private final Split split;
    private final SplitKey key;
    private final History history;
    private final MemberReader reader;
    private final long lostConnections;
    private final Map<Standing, Long> standings = new EnumMap<>(Standing.class);
    private final Map<Difference, Long> differences = new EnumMap<>(Difference.class);
    private final Map<Difference, List<Verification.Example>> examples = new EnumMap<>(Difference.class);
    private final long[] digests;
    private final SplitState state;
    private long pieceChanges;
    private long rose;
    private long fell;
    private long lower;
    private long unproven;

    final PieceLoss loss;
    long inSource;
    long inPieces;

    /** Members that the source has gained or changed since they were last noted. */
    long sourceWrites;

    /** Those among them that the piece got too, which shows an application that writes both layouts. */
    long dualWrites;

    /** Members whose piece has changed since they were last noted, in a way that no write to both layouts explains. */
    long pieceWrites;

    /** Numbers that are smaller in the piece, as after increments that found nothing there. */
    long partialCounts;

    boolean hasExpiringFields;

    Pass(Split split, SplitKey key, History history) {
        this.split = split;
        this.key = key;
        this.history = history;
        this.reader = new MemberReader(split, key);
        this.lostConnections = split.masters().lostConnections();
        this.digests = new long[key.pieceCount()];
        this.state = split.state(key);
        this.loss = new PieceLoss(key);
    }

    /** {@code also} hears each verdict too. */
    static Pass run(
            Split split, SplitKey key, History history, @Nullable Repair repair, Consumer<Comparison.Verdict> also) {
        Pass pass = new Pass(split, key, history);
        Comparison comparison = new Comparison(split, key, history, repair);
        comparison.pass(pass.andThen(also));
        comparison.finish();
        pass.unproven = comparison.unproven;
        return pass;
    }

    /** Only reads, and starts again if a master was lost. But the next pass would take a lost piece for known deletions. */
    static Pass read(Split split, SplitKey key, History history) {
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            Pass pass = run(split, key, history, null, verdict -> {});
            if (!pass.wasDisturbed()
                    || ((history.isRecorded() || key.isRetired())
                            && !pass.lostPieces().isEmpty())) {
                return pass;
            }
        }
        throw Failure.access(
                "A master was lost in each of " + MOST_TRIES + " comparisons. Try again when the cluster is calm.");
    }

    @Override
    public void accept(Comparison.Verdict verdict) {
        MemberPair pair = verdict.pair();
        boolean equal = reader.agree(pair);
        standings.merge(verdict.standing(), 1L, Long::sum);
        if (pair.piece() != null) {
            inPieces++;
            pieceChanges += verdict.changed(Side.PIECE) ? 1 : 0;
            digests[pair.member().piece()] += reader.fingerprint(pair.member().name(), pair.piece());
        }
        if (pair.source() != null) {
            inSource++;
            hasExpiringFields |= pair.source().expiry() != MemberValue.NO_EXPIRY;
            sourceWrites += verdict.changed(Side.SOURCE) ? 1 : 0;
            dualWrites += verdict.changed(Side.SOURCE) && equal ? 1 : 0;
            if (verdict.before().piece() != 0 || !history.isRecorded()) {
                loss.add(pair);
            }
        }
        if (!equal) {
            addDifference(verdict);
        }
    }

    private void addDifference(Comparison.Verdict verdict) {
        MemberPair pair = verdict.pair();
        Difference kind = Difference.of(pair);
        if (differences.merge(kind, 1L, Long::sum) <= EXAMPLES_OF_A_KIND) {
            examples.computeIfAbsent(kind, unused -> new ArrayList<>())
                    .add(new Verification.Example(
                            kind,
                            key.piece(pair.member().piece()),
                            pair.member().name().abbreviated()));
        }
        double lead = pair.lead();
        partialCounts += lead < 0 ? 1 : 0;
        lower += pair.isBelow(1) ? 1 : 0;
        if (verdict.standing() == Standing.PIECE_NEWER) {
            rose += lead > 0 ? 1 : 0;
            fell += lead < 0 ? 1 : 0;
            // Increments that cancel out give the piece a member and leave the source as it was.
            pieceWrites +=
                    verdict.changed(Side.PIECE) && (verdict.before().piece() != 0 || pair.source() == null) ? 1 : 0;
        }
    }

    /** Whether a master may have failed meanwhile, and so may have lost what had already been compared. */
    boolean wasDisturbed() {
        return split.masters().lostConnections() != lostConnections;
    }

    long count(Standing standing) {
        return standings.getOrDefault(standing, 0L);
    }

    long count(Difference kind) {
        return differences.getOrDefault(kind, 0L);
    }

    long differences() {
        return differences.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The members of which only the pieces hold that value. */
    long onlyInPieces() {
        return differences() - count(Difference.MISSING);
    }

    /** Where many numbers go up and down, a few come back to their recorded values just as the source changes. That is no missed write. */
    boolean overtakenByChance() {
        return 4 * count(Standing.OVERTAKEN) <= Math.min(rose, fell);
    }

    /** Whether that layout has gained or changed a member since the last pass. */
    boolean sawWritesTo(Side side) {
        return (side == Side.SOURCE ? sourceWrites : pieceChanges) > 0;
    }

    /** Of the split, when the pass began. */
    SplitState.Phase phase() {
        return state.phase();
    }

    BitSet lostPieces() {
        Set<Habit> excused = EnumSet.noneOf(Habit.class);
        if (2 * inPieces >= inSource) {
            excused.addAll(history.habits);
            excused.addAll(state.habits());
        }
        // The pieces have expired as the source would have.
        return loss.lostPieces(state.isOverdue() ? EnumSet.allOf(Habit.class) : excused);
    }

    /** Only for a pass that found no piece lost. */
    Set<Habit> habits() {
        long many = Math.max(FEWEST_FOR_A_HABIT, inSource / 100);
        Set<Habit> habits = EnumSet.noneOf(Habit.class);
        habits.addAll(history.habits);
        if (count(Difference.MISSING) >= many) {
            habits.add(Habit.DELETES);
        }
        if (lower >= many) {
            habits.add(Habit.LOWERS);
        }
        return habits;
    }

    /** What a step that passes still has to say, in sentences. */
    List<String> caveats() {
        List<String> caveats = new ArrayList<>();
        if (unproven > 0) {
            caveats.add(Units.count(unproven, "member") + " of " + key
                    + " never stood still, so the match is likely but not proven. "
                    + "For proof, run split verify while the writers pause.");
        }
        if (count(Standing.OVERTAKEN) > 0 && overtakenByChance()) {
            caveats.add(Units.count(count(Standing.OVERTAKEN), "member") + " of " + key
                    + " looked for a moment as if a write had missed the piece, "
                    + "as some do by chance among numbers that go up and down.");
        }
        return caveats;
    }

    /** Of each piece. */
    List<String> digests() {
        return LongStream.of(digests).mapToObj(Long::toHexString).toList();
    }

    /** Of all pieces, as the state keeps it. */
    String digest() {
        return Long.toHexString(LongStream.of(digests).sum());
    }

    Verification verification(long otherTtl) {
        return new Verification(
                key.planned().key(),
                inSource,
                count(Difference.MISSING),
                count(Difference.DIFFERENT),
                count(Difference.EXTRA),
                count(Difference.MISPLACED),
                otherTtl,
                examples.values().stream().flatMap(List::stream).toList());
    }
}
