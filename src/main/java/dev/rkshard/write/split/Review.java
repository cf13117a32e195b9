package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.files.OutputFile;
import dev.rkshard.write.Operator;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Holds the collections against their pieces and the record before a step acts, and lists what stands in its way. */
public final class Review {
    private final Split split;
    private final Operator operator;
    private final @Nullable Path record;
    private final @Nullable OutputFile doubtList;
    private final List<History> histories;
    private final Map<SplitKey, Doubts> doubts = new LinkedHashMap<>();

    public Review(Split split, Operator operator, @Nullable Path record, @Nullable OutputFile doubtList) {
        this.split = split;
        this.operator = operator;
        this.record = record;
        this.doubtList = doubtList;
        histories = record != null
                ? VerifyRecord.read(split, record)
                : split.keys().stream().map(split::emptyHistory).toList();
    }

    boolean hasRecord() {
        return histories.get(0).isRecorded();
    }

    History history(SplitKey key) {
        return histories.get(split.indexOf(key));
    }

    /** The record cannot explain what a copy has yet to write, or an abort has removed. */
    void requireFinishedCopy(SplitKey key) {
        if (split.state(key).isUnfinished()) {
            throw Failure.refused(
                    "The copy of " + key
                            + " has not finished, or is being aborted. Run split copy to its end before the application moves on.");
        }
    }

    /** Compares, and remembers what is doubtful by this step's rule. */
    Pass compare(SplitKey key, BiFunction<Pass, History, Doubts> rule) {
        operator.note("Comparing " + key + " with its pieces...");
        return judge(key, Pass.read(split, key, history(key)), rule);
    }

    Pass judge(SplitKey key, Pass pass, BiFunction<Pass, History, Doubts> rule) {
        doubts.put(key, rule.apply(pass, history(key)));
        doubts.values().removeIf(Doubts::isEmpty);
        return pass;
    }

    /** Refuses, beginning with these words, if anything is doubtful. */
    void requireNoDoubt(String outcome) {
        if (!doubts.isEmpty()) {
            throw Failure.refused(outcome + " " + describe() + " " + list());
        }
    }

    boolean hasDoubts() {
        return !doubts.isEmpty();
    }

    String describe() {
        return doubts.entrySet().stream()
                .map(key -> key.getValue().describe(key.getKey(), history(key.getKey())))
                .collect(Collectors.joining(" "));
    }

    /** Writes the list if one was asked for. Returns what the user can do next. */
    String list() {
        if (doubts.keySet().stream().anyMatch(SplitKey::isRetired)) {
            boolean onlyLoss = hasRecord()
                    || doubts.values().stream()
                            .allMatch(found -> found.standings().isEmpty());
            return onlyLoss
                    ? "To refill them, restore the old key with split abort, and list the members with split retire --doubts FILE."
                    : "The split's state does not vouch for the retired key, so give purge the record with --verified.";
        }
        if (doubtList == null) {
            return (hasRecord() ? "" : "If split verify made a record, give it with --verified. ")
                    + "Add --doubts FILE to list these members, and settle them one by one.";
        }
        if (DoubtList.holdsChoices(doubtList.path())) {
            return doubtList.path()
                    + " holds your choices, so it was not overwritten. Remove it, or give --doubts another file.";
        }
        doubtList.write(out -> {
            out.write(DoubtList.heading(split));
            try {
                doubts.forEach((key, found) -> list(key, found, out));
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        });
        return doubtList.path() + " lists these members. Mark each one, then run split settle with the same --doubts"
                + (hasRecord() ? " and --verified." : ".");
    }

    private void list(SplitKey key, Doubts found, Writer out) {
        int collection = split.indexOf(key);
        Pass.run(split, key, history(key), null, verdict -> {
            boolean lost = found.isLost(verdict.pair());
            // The standing that was counted, which a write since may have changed. Without a record, it means nothing.
            Standing counted = verdict.before().standing();
            if (lost || found.standings().contains(counted)) {
                Standing shown = hasRecord() || counted == Standing.MISPLACED ? counted : Standing.UNRECORDED;
                Uncheck.run(() -> out.write(DoubtList.line(collection, verdict.with(shown), lost)));
            }
        });
    }

    /** Notes how all members stand now. */
    void save(OutputFile file) {
        VerifyRecord.write(split, histories, file);
    }

    /** For a step that changes what the record explains. Null without a record. */
    @Nullable
    OutputFile recordToUpdate() {
        if (record != null && !Files.isRegularFile(record)) {
            throw Failure.usage("This step keeps the record current, so " + record + " must be a file.");
        }
        return record == null ? null : OutputFile.check(record);
    }
}
