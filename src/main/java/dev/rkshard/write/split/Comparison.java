package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.Units;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares one collection with its pieces while the application writes to both. A member that differs is only a suspect:
 * it waits for the settle time and is read again. If the source's value stood still meanwhile, no write is in flight and
 * the difference is real. Only then is it repaired or reported, and a repaired member is a suspect once more.
 */
final class Comparison {
    private static final long MOST_WAITING_BYTES = 10 * Units.MIB;
    private static final int SUSPECT_BYTES = 160;
    private static final int CHANGES_UNTIL_RESTLESS = 3;
    private static final int STRIKES_TO_BLAME = 2;
    private static final int MOST_REPAIRS = 8;
    private static final int RESTLESS_REPAIR_TRIES = 20;

    /** Learns the verdict on each member. One that a scan repeats, or that both directions meet, comes more than once. */
    interface Listener {
        default void agreed(Look look) {}

        void differs(Look look);
    }

    private static final class Suspect {
        final Spot spot;
        long sourcePrint;

        @Nullable
        Double sourceNumber;

        int changes;
        int strikes;
        int repairs;

        Suspect(Spot spot) {
            this.spot = spot;
        }
    }

    private record Waiting(long dueNanos, List<Suspect> suspects, long bytes) {}

    private final Split split;
    private final SplitKey key;
    private final Values values;
    private final @Nullable Repair repair;
    private final Listener listener;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private long waitingBytes;

    /** Without a repair, it only reads. */
    Comparison(Split split, SplitKey key, @Nullable Repair repair, Listener listener) {
        this.split = split;
        this.key = key;
        this.values = new Values(split, key);
        this.repair = repair;
        this.listener = listener;
    }

    /** Judges every member of the source. Returns how many it met. */
    long source() {
        MemberScan scan = new MemberScan(
                split.masters(),
                key.source(),
                key.type(),
                (member, bytes) -> new Spot(member, key.route(member), false, bytes));
        long members = 0;
        while (scan.hasNext()) {
            members += begin(scan.next()).size();
        }
        settle(0);
        return members;
    }

    /** Judges every member of the pieces. Returns the digest of each piece as it was first read. */
    List<Long> pieces() {
        List<Long> digests = new ArrayList<>();
        for (int piece = 0; piece < key.planned().targets().size(); piece++) {
            long digest = 0;
            for (MemberScan scan = scanOf(piece); scan.hasNext(); ) {
                for (Look look : begin(scan.next())) {
                    digest += values.fingerprint(look.spot().member(), look.piece());
                }
            }
            digests.add(digest);
        }
        settle(0);
        return digests;
    }

    /** The digest of one piece as it is now. */
    long digest(int piece) {
        long digest = 0;
        for (MemberScan scan = scanOf(piece); scan.hasNext(); ) {
            List<Spot> spots = scan.next();
            List<@Nullable Value> held = values.inPieces(spots);
            for (int i = 0; i < spots.size(); i++) {
                digest += values.fingerprint(spots.get(i).member(), held.get(i));
            }
        }
        return digest;
    }

    /** The digest of all pieces, as the state keeps it. */
    static String total(List<Long> digests) {
        return Long.toHexString(digests.stream().mapToLong(Long::longValue).sum());
    }

    private MemberScan scanOf(int piece) {
        return new MemberScan(
                split.masters(),
                key.piece(piece),
                key.type(),
                (member, bytes) -> new Spot(member, piece, key.route(member) != piece, bytes));
    }

    private List<Look> begin(List<Spot> spots) {
        settle(MOST_WAITING_BYTES);
        List<Look> looks = values.look(spots);
        List<Suspect> suspects = new ArrayList<>();
        for (Look look : looks) {
            if (values.agree(look)) {
                listener.agreed(look);
            } else {
                Suspect suspect = new Suspect(look.spot());
                remember(suspect, look);
                suspects.add(suspect);
            }
        }
        enqueue(suspects);
        split.countCompared(spots.size());
        return looks;
    }

    private void remember(Suspect suspect, Look look) {
        suspect.sourcePrint = sourcePrint(look);
        suspect.sourceNumber = look.source() == null || suspect.changes == 0
                ? null
                : look.source().number();
    }

    private long sourcePrint(Look look) {
        return values.fingerprint(look.spot().member(), look.source())
                + (look.source() == null ? 0 : look.source().expiry());
    }

    private void enqueue(List<Suspect> suspects) {
        if (!suspects.isEmpty()) {
            long bytes = suspects.stream()
                    .mapToLong(suspect -> SUSPECT_BYTES + suspect.spot.member().length())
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
            examine(next.suspects());
        }
    }

    private void examine(List<Suspect> suspects) {
        List<Look> looks =
                values.look(suspects.stream().map(suspect -> suspect.spot).toList());
        List<Suspect> again = new ArrayList<>();
        List<Look> wrong = new ArrayList<>();
        List<Suspect> restless = new ArrayList<>();
        for (int i = 0; i < looks.size(); i++) {
            Suspect suspect = suspects.get(i);
            Look look = looks.get(i);
            if (sourcePrint(look) != suspect.sourcePrint) {
                if (++suspect.changes >= CHANGES_UNTIL_RESTLESS) {
                    restless.add(suspect);
                } else {
                    suspect.strikes = 0;
                    remember(suspect, look);
                    again.add(suspect);
                }
            } else if (values.agree(look)) {
                listener.agreed(look);
            } else if (mayRepair(suspect)) {
                suspect.repairs++;
                wrong.add(look);
                again.add(suspect);
            } else if (++suspect.strikes < STRIKES_TO_BLAME) {
                again.add(suspect);
            } else {
                listener.differs(look);
            }
        }
        if (repair != null) {
            repair.apply(wrong);
        }
        again.addAll(examineRestless(restless));
        enqueue(again);
    }

    private boolean mayRepair(Suspect suspect) {
        return repair != null && repair.allows(suspect.spot) && suspect.repairs < MOST_REPAIRS;
    }

    /** Returns those that need another look. */
    private List<Suspect> examineRestless(List<Suspect> suspects) {
        List<Trail> trails = suspects.stream()
                .map(suspect -> new Trail(suspect.spot, suspect.sourceNumber, values))
                .toList();
        Trail.follow(trails, values, split.cluster().cancellation());
        List<Suspect> again = new ArrayList<>();
        for (int i = 0; i < suspects.size(); i++) {
            Suspect suspect = suspects.get(i);
            Look look = trails.get(i).last();
            if (trails.get(i).pieceFollows()) {
                listener.agreed(look);
                continue;
            }
            if (++suspect.strikes > STRIKES_TO_BLAME && !mayRepair(suspect)) {
                listener.differs(look);
                continue;
            }
            if (suspect.strikes >= STRIKES_TO_BLAME && mayRepair(suspect)) {
                suspect.repairs++;
                suspect.strikes = 0;
                look = repairRestless(suspect.spot);
            }
            remember(suspect, look);
            again.add(suspect);
        }
        return again;
    }

    /** The application often gets in between the read and the write, which then does nothing. */
    private Look repairRestless(Spot spot) {
        for (int tries = 1; ; tries++) {
            List<Look> look = values.look(List.of(spot));
            if (requireNonNull(repair).apply(look) > 0 || tries == RESTLESS_REPAIR_TRIES) {
                return look.get(0);
            }
        }
    }
}
