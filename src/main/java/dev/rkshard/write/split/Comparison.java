package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares one collection with its pieces and its history while the application writes. A member that may just be between the
 * application's two writes is only a suspect: it waits for the settle time and is read again. If the source stood still
 * meanwhile, no write is in flight and the difference is real. Only then is it repaired or reported, and a repaired member is a
 * suspect once more.
 */
final class Comparison {
    private static final long MOST_WAITING_BYTES = 10 * Units.MIB;
    private static final int SUSPECT_BYTES = 240;
    private static final int CHANGES_UNTIL_BUSY = 3;
    private static final int STRIKES_TO_BLAME = 2;
    private static final int MOST_REPAIRS = 8;
    private static final int BUSY_REPAIR_TRIES = 20;

    /** One member as it is, as it was last noted, and what that means. */
    record Verdict(MemberPair pair, Note before, Note now) {
        Standing standing() {
            return now.standing();
        }

        Verdict with(Standing other) {
            return new Verdict(pair, before, now.with(other));
        }

        boolean changed(Side side) {
            return now.in(side) != before.in(side);
        }
    }

    private static final class Suspect {
        final Member member;
        int sourcePrint;

        @Nullable
        Double sourceNumber;

        int changes;
        int strikes;
        int repairs;

        Suspect(Member member) {
            this.member = member;
        }

        Suspect saw(Verdict verdict) {
            MemberValue source = verdict.pair().source();
            sourcePrint = verdict.now().source();
            sourceNumber = source == null || changes == 0 ? null : source.number();
            return this;
        }
    }

    private record Waiting(long dueNanos, List<Suspect> suspects, long bytes) {}

    private final Split split;
    private final SplitKey key;
    private final MemberReader reader;
    private final History history;
    private final @Nullable Repair repair;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final Set<Long> waitingIds = new HashSet<>();
    private long waitingBytes;
    private Consumer<Verdict> listener = verdict -> {};

    /** Members that are taken to agree, although they were too busy to prove it. */
    long unproven;

    /** Without a repair, it only reads. */
    Comparison(Split split, SplitKey key, History history, @Nullable Repair repair) {
        this.split = split;
        this.key = key;
        this.reader = new MemberReader(split, key);
        this.history = history;
        this.repair = repair;
    }

    /** Goes over the source and then the pieces, and tells of each member once. The suspects stay until {@link #finish}. */
    void pass(Consumer<Verdict> listener) {
        this.listener = listener;
        history.nextPass();
        reader.list(key.source(), key::route, this::compare);
        for (int i = 0; i < key.pieceCount(); i++) {
            int piece = i;
            reader.list(key.piece(piece), name -> piece, this::compare);
        }
    }

    void finish() {
        settle(0);
    }

    private void compare(List<Member> batch) {
        settle(MOST_WAITING_BYTES);
        List<Suspect> suspects = new ArrayList<>();
        for (MemberPair pair : reader.pairs(batch.stream()
                .filter(member -> !history.wasMetInThisPass(member.id()))
                .toList())) {
            Verdict verdict = judge(pair);
            if (isBeyondDoubt(verdict)) {
                conclude(verdict);
            } else {
                history.put(pair.member().id(), verdict.before());
                if (waitingIds.add(pair.member().id())) {
                    suspects.add(new Suspect(pair.member()).saw(verdict));
                }
            }
        }
        enqueue(suspects);
        split.countCompared(batch.size());
    }

    private Verdict judge(MemberPair pair) {
        Note now = reader.note(pair);
        Note before = history.before(pair, now);
        return new Verdict(pair, before, now).with(history.judge(pair, before, now));
    }

    /** A write in flight can only look like one that missed its piece, once there is a record to go by. */
    private boolean isBeyondDoubt(Verdict verdict) {
        return verdict.standing() == Standing.AGREED
                || key.isRetired()
                || (history.expectsGaps
                        && verdict.pair().piece() == null
                        && verdict.before().piece() == 0)
                || (history.isRecorded()
                        && winner(verdict) == null
                        && (verdict.standing() != Standing.SOURCE_NEWER || !verdict.changed(Side.SOURCE)));
    }

    private @Nullable Side winner(Verdict verdict) {
        return repair == null || reader.agree(verdict.pair()) ? null : repair.winner(verdict);
    }

    private void conclude(Verdict verdict) {
        history.put(verdict.pair().member().id(), verdict.now());
        listener.accept(verdict);
    }

    private void enqueue(List<Suspect> suspects) {
        if (!suspects.isEmpty()) {
            long bytes = suspects.stream()
                    .mapToLong(suspect -> SUSPECT_BYTES + suspect.member.name().length())
                    .sum();
            waiting.add(
                    new Waiting(System.nanoTime() + split.settings().settle().toNanos(), suspects, bytes));
            waitingBytes += bytes;
        }
    }

    /** Examines the suspects that are due, and waits for more until no more than this many bytes of them are left. */
    private void settle(long bytesLeft) {
        while (!waiting.isEmpty()
                && (waitingBytes > bytesLeft
                        || System.nanoTime() - waiting.getFirst().dueNanos() >= 0)) {
            Waiting next = waiting.removeFirst();
            waitingBytes -= next.bytes();
            split.cluster().cancellation().sleep(Duration.ofNanos(next.dueNanos() - System.nanoTime()));
            List<Suspect> again = examine(next.suspects());
            next.suspects().forEach(suspect -> waitingIds.remove(suspect.member.id()));
            again.forEach(suspect -> waitingIds.add(suspect.member.id()));
            enqueue(again);
        }
    }

    /** Returns those that need another look. */
    private List<Suspect> examine(List<Suspect> suspects) {
        List<MemberPair> pairs =
                reader.pairs(suspects.stream().map(suspect -> suspect.member).toList());
        List<Suspect> again = new ArrayList<>();
        List<Verdict> wrong = new ArrayList<>();
        List<Suspect> busy = new ArrayList<>();
        for (int i = 0; i < pairs.size(); i++) {
            Suspect suspect = suspects.get(i);
            Verdict verdict = judge(pairs.get(i));
            boolean still = verdict.now().source() == suspect.sourcePrint;
            if (isBeyondDoubt(verdict) && (still || repair == null)) {
                conclude(verdict);
            } else if (!still && ++suspect.changes >= CHANGES_UNTIL_BUSY) {
                busy.add(suspect);
            } else if (!still) {
                suspect.strikes = 0;
                again.add(suspect.saw(verdict));
            } else if (mayRepair(suspect, verdict)) {
                wrong.add(verdict);
                again.add(repairing(suspect, verdict));
            } else if (++suspect.strikes < STRIKES_TO_BLAME) {
                again.add(suspect);
            } else {
                conclude(verdict);
            }
        }
        if (repair != null) {
            repair.apply(wrong);
        }
        again.addAll(examineBusy(busy));
        return again;
    }

    private boolean mayRepair(Suspect suspect, Verdict verdict) {
        return winner(verdict) != null && suspect.repairs < MOST_REPAIRS;
    }

    /** Notes the member as if the write had worked. If the application came first, the next look shows what it wrote. */
    private Suspect repairing(Suspect suspect, Verdict verdict) {
        int print = verdict.now().in(requireNonNull(winner(verdict)));
        history.put(suspect.member.id(), Note.of(print, print));
        suspect.saw(verdict).sourcePrint = print;
        suspect.repairs++;
        suspect.strikes = 0;
        return suspect;
    }

    private List<Suspect> examineBusy(List<Suspect> suspects) {
        List<BusyMember> busy = suspects.stream()
                .map(suspect -> new BusyMember(suspect.member, suspect.sourceNumber, reader))
                .toList();
        BusyMember.follow(busy, reader, split.cluster().cancellation());
        List<Suspect> again = new ArrayList<>();
        for (int i = 0; i < suspects.size(); i++) {
            Suspect suspect = suspects.get(i);
            MemberPair last = busy.get(i).last();
            Verdict verdict = judge(last);
            if (busy.get(i).pieceFollows()) {
                unproven += busy.get(i).isCertain() ? 0 : 1;
                conclude(judge(new MemberPair(suspect.member, last.source(), last.source())));
            } else if (++suspect.strikes >= STRIKES_TO_BLAME && mayRepair(suspect, verdict)) {
                again.add(repairBusy(suspect));
            } else if (suspect.strikes > STRIKES_TO_BLAME) {
                conclude(verdict);
            } else {
                again.add(suspect.saw(verdict));
            }
        }
        return again;
    }

    /** The application often gets in between the read and the write, which then does nothing. */
    private Suspect repairBusy(Suspect suspect) {
        for (int tries = 1; ; tries++) {
            Verdict verdict = judge(reader.pairs(List.of(suspect.member)).get(0));
            if (winner(verdict) != null && requireNonNull(repair).apply(List.of(verdict)) > 0) {
                return repairing(suspect, verdict);
            }
            if (tries == BUSY_REPAIR_TRIES) {
                suspect.repairs++;
                return suspect.saw(verdict);
            }
        }
    }
}
