package dev.rkshard.write.split;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the source and the pieces of one collection held when they were last looked at: the base of the three-way comparison. */
final class History implements AutoCloseable {
    private final MemberReader reader;
    private final long sameTtlPrint;
    private boolean recorded;
    private NoteTable notes;
    private int pass = 1;
    private boolean hasValuePrints;
    private long pieceLead;
    private boolean sawSameTtl;

    /** The source's expiry at the recorded verify, as {@link Expiries#ofSource} gives it; null if unknown. */
    @Nullable
    Long expiry;

    /** Whether the pieces are known to lack members, so that a missing one need not be looked at twice. */
    boolean expectsGaps;

    final Set<Habit> habits = EnumSet.noneOf(Habit.class);

    /** Unless {@code recorded}, it starts empty and no difference is explained by it. */
    History(MemberReader reader, long expectedMembers, boolean recorded) {
        this.reader = reader;
        this.sameTtlPrint = ~reader.fingerprint(MemberValue.NOTHING, null);
        this.recorded = recorded;
        this.notes = new NoteTable(expectedMembers);
    }

    boolean isRecorded() {
        return recorded;
    }

    /** After a verify that passed. */
    void becomeRecord(long sourceExpiry) {
        recorded = true;
        expiry = sourceExpiry;
    }

    /** The layout that the application was writing alone while the record was kept current; null if neither. */
    @Nullable
    Side followedTo() {
        return pieceLead == 0 ? null : pieceLead > 0 ? Side.PIECE : Side.SOURCE;
    }

    /** Of a record that was kept current in this process. */
    void followed(Side to) {
        pieceLead = to == Side.PIECE ? 1 : -1;
    }

    void nextPass() {
        pass++;
    }

    boolean wasMetInThisPass(long id) {
        return notes.passOf(id) == pass;
    }

    void put(long id, Note note) {
        if (pass == 1) {
            pieceLead +=
                    note.standing() == Standing.PIECE_NEWER ? 1 : note.standing() == Standing.SOURCE_NEWER ? -1 : 0;
        }
        notes = notes.put(id, note, pass);
    }

    /** A record of version 1 has one fingerprint for each member together with its value, and so no absences. */
    void putValuePrint(long print) {
        hasValuePrints = true;
        sawSameTtl |= print == sameTtlPrint;
        put(print, Note.ABSENT.with(Standing.UNRECORDED));
    }

    static boolean isValuePrint(Note note) {
        return note.equals(Note.ABSENT.with(Standing.UNRECORDED));
    }

    /** Version 1 says only that the pieces had the source's TTL. */
    boolean sawSameTtl() {
        return sawSameTtl;
    }

    private boolean hasValuePrint(long print) {
        return hasValuePrints && notes.get(print, pass - 1) != null;
    }

    /** How the member was last noted. {@code now} is the pair's own note. */
    Note before(MemberPair pair, Note now) {
        Note known = notes.get(pair.member().id(), pass - 1);
        if (known != null || !hasValuePrints || pass > 2) {
            return known == null || isValuePrint(known) ? Note.ABSENT : known;
        }
        for (Side side : Side.values()) {
            if (pair.in(side) != null
                    && hasValuePrint(reader.fingerprint(pair.member().name(), pair.in(side)))) {
                return Note.of(now.in(side), now.in(side));
            }
        }
        // A verify that failed wrote such a record too, so this member may have differed all along.
        return pair.source() != null && pair.piece() != null ? now.with(Standing.UNRECORDED) : Note.ABSENT;
    }

    Standing judge(MemberPair pair, Note before, Note now) {
        boolean equal = reader.agree(pair);
        if (pair.member().misplaced()) {
            return equal ? Standing.AGREED : Standing.MISPLACED;
        }
        boolean number = recorded
                && before.standing() != Standing.AGREED
                && pair.source() != null
                && pair.source().number() != null;
        return before.standing()
                .next(equal, before.wasWrittenBy(now, Side.SOURCE), before.wasWrittenBy(now, Side.PIECE), number);
    }

    long size() {
        return notes.count(pass);
    }

    /** All that the latest pass met, or that was read from a record if there was no pass. */
    void forEach(NoteTable.Visitor<IOException> visitor) throws IOException {
        notes.forEach(pass, visitor);
    }

    @Override
    public void close() {
        notes.close();
    }
}
