package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.files.OutputFile;
import dev.rkshard.write.Operator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Carries out the choices in a {@link DoubtList}: each member gets the chosen layout's value in both. */
public final class Settle {
    private Settle() {}

    /** Returns what happened, in sentences. The record learns of the settled members, and of nothing else. */
    public static List<String> run(Split split, Path file, Review review, boolean skipMemoryCheck, Operator operator) {
        split.requireSource();
        OutputFile record = review.recordToUpdate();
        try (DoubtList list = new DoubtList(split, file)) {
            if (list.chosen == 0) {
                throw Failure.usage(file + " settles nothing. Replace the ? before a member with old or piece.");
            }
            operator.confirm(Split.discarding(list.discards) + " This settles " + Units.count(list.chosen, "member")
                    + " as " + file + " says" + (record == null ? "." : ", and updates " + record.path() + "."));
            MemoryGuard memory = new MemoryGuard(split, !skipMemoryCheck);
            long settled = split.keys().stream()
                    .mapToLong(key -> settle(split, key, list.choicesFor(key), review.history(key), memory))
                    .sum();
            if (record != null) {
                review.save(record);
            }
            List<String> results = new ArrayList<>(List.of("Settled " + Units.count(settled, "member") + "."));
            if (settled < list.chosen) {
                results.add(Units.count(list.chosen - settled)
                        + " more had changed since the list was made, and stayed as they are.");
            }
            if (list.open > 0) {
                results.add(Units.count(list.open) + " had no choice.");
            }
            return results;
        }
    }

    private static long settle(Split split, SplitKey key, NoteTable choices, History record, MemoryGuard memory) {
        AtomicLong settled = new AtomicLong();
        History now = split.emptyHistory(key);
        Repair repair = new Repair(
                split,
                key,
                verdict -> winner(choices.get(verdict.pair().member().id(), 1), verdict.now()),
                memory,
                true);
        Pass.run(split, key, now, repair, verdict -> {
            long id = verdict.pair().member().id();
            Note choice = choices.get(id, 1);
            if (choice == null) {
                return;
            }
            Side loser = sideOf(choice).other();
            // Where only the chosen layout has moved on, nothing needs writing: the record can say that it is the
            // newer.
            if (verdict.standing() == Standing.AGREED
                    || (record.isRecorded() && verdict.now().in(loser) == choice.in(loser))) {
                settled.incrementAndGet();
                record.put(id, verdict.standing() == Standing.AGREED ? verdict.now() : choice);
            }
        });
        choices.forEach(1, (id, choice) -> {
            if (!now.wasMetInThisPass(id)) {
                settled.incrementAndGet();
                record.put(id, Note.ABSENT);
            }
        });
        return settled.get();
    }

    /** The user chose between the two values that were listed, and no others. */
    private static @Nullable Side winner(@Nullable Note choice, Note now) {
        return choice != null && choice.equals(now.with(choice.standing())) ? sideOf(choice) : null;
    }

    private static Side sideOf(Note choice) {
        return choice.standing() == Standing.SOURCE_NEWER ? Side.SOURCE : Side.PIECE;
    }
}
