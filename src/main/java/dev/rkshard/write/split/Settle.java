package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import dev.rkshard.model.Units;
import dev.rkshard.report.OutputFile;
import dev.rkshard.write.Operator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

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
            AtomicLong settled = new AtomicLong();
            for (SplitKey key : split.keys()) {
                Repair repair = new Repair(split, key, list::winner, new MemoryGuard(split, !skipMemoryCheck), true);
                Pass.run(split, key, split.emptyHistory(key), repair, verdict -> {
                    Member member = verdict.pair().member();
                    if (verdict.standing() == Standing.AGREED && list.hasChoiceFor(member)) {
                        settled.incrementAndGet();
                        review.history(key).put(member.id(), verdict.now());
                    }
                });
            }
            if (record != null) {
                review.save(record);
            }
            List<String> results = new ArrayList<>(List.of("Settled " + Units.count(settled.get(), "member") + "."));
            if (settled.get() < list.chosen) {
                results.add(Units.count(list.chosen - settled.get())
                        + " more had changed since the list was made, and stayed as they are.");
            }
            if (list.open > 0) {
                results.add(Units.count(list.open) + " had no choice.");
            }
            return results;
        }
    }
}
