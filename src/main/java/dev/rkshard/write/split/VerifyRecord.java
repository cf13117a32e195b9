package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.files.OutputFile;
import dev.rkshard.files.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The file of a verify that passed: a {@link Note} of each member, under a line for its collection. Version 1 had only a
 * fingerprint of each member with its value, for all collections together.
 */
final class VerifyRecord {
    private static final String HEADING = "rkshard verified members, version ";
    private static final Pattern FIRST_LINE = Pattern.compile(HEADING + "(\\d+), plan (\\S+)");
    private static final Pattern COLLECTION =
            Pattern.compile("collection (\\d{1,4}), notes (\\d{1,10}), expiry (-?\\d{1,18}|unknown), habits (\\S+)");
    private static final String END = "end";
    private static final int VALUE_PRINT_DIGITS = 16;

    private final Split split;
    private final Path file;
    private final List<History> histories = new ArrayList<>();
    private int version;
    private long notesLeft;
    private boolean ended;

    private VerifyRecord(Split split, Path file) {
        this.split = split;
        this.file = file;
    }

    /** A history for each collection. Refuses a file that is no record, one of another plan, and one that is cut short. */
    static List<History> read(Split split, Path file) {
        VerifyRecord record = new VerifyRecord(split, file);
        TextFile.of(file, "a record of split verify")
                .forEachLine((line, number) -> record.take(line.toLowerCase(Locale.ROOT), number));
        if (record.version == 0) {
            throw Failure.usage(file + " is empty, so it was not written by split verify --record.");
        }
        if (record.version > 1 && !record.ended) {
            throw Failure.usage(file + " is cut short: its last line is missing.");
        }
        return record.histories;
    }

    private void take(String line, long number) {
        if (version == 0) {
            begin(line);
        } else if (version == 1 && isValuePrint(line)) {
            histories.forEach(history -> history.putValuePrint(Note.idIn(line)));
        } else if (version == 1 || ended || !(notesLeft > 0 ? takeNote(line) : takeHeading(line))) {
            throw Failure.usage(file + " is damaged at line " + number + ".");
        }
    }

    private void begin(String line) {
        Matcher heading = FIRST_LINE.matcher(line);
        if (!heading.matches()) {
            throw Failure.usage(file + " was not written by split verify --record.");
        }
        if (!heading.group(1).matches("[12]")) {
            throw Failure.usage(file + " was written by a later version of rkshard.");
        }
        if (!heading.group(2).equals(split.planId())) {
            throw Failure.usage(file + " records the verify of another plan.");
        }
        version = Integer.parseInt(heading.group(1));
        if (version == 1) {
            long prints = file.toFile().length() / VALUE_PRINT_DIGITS;
            split.keys().forEach(key -> histories.add(split.history(key, prints, true)));
        }
    }

    private boolean takeHeading(String line) {
        if (histories.size() == split.keys().size()) {
            ended = line.equals(END);
            return ended;
        }
        Matcher heading = COLLECTION.matcher(line);
        if (!heading.matches() || Integer.parseInt(heading.group(1)) != histories.size()) {
            return false;
        }
        notesLeft = Long.parseLong(heading.group(2));
        // Even gzipped, a note takes the eight random bytes of its id.
        if (Files.isRegularFile(file) && notesLeft > file.toFile().length() / Long.BYTES) {
            throw Failure.usage(
                    file + " is cut short: it cannot hold the " + Units.count(notesLeft, "member") + " that it names.");
        }
        History history = split.history(split.keys().get(histories.size()), notesLeft, true);
        history.expiry = heading.group(3).equals("unknown") ? null : Long.valueOf(heading.group(3));
        history.habits.addAll(Habit.parse(heading.group(4)));
        return histories.add(history);
    }

    private boolean takeNote(String line) {
        History history = histories.get(histories.size() - 1);
        Note note = Note.parse(line);
        notesLeft--;
        if (note != null) {
            history.put(Note.idIn(line), note);
        } else if (isValuePrint(line)) {
            history.putValuePrint(Note.idIn(line));
        }
        return note != null || isValuePrint(line);
    }

    private static boolean isValuePrint(String line) {
        return line.length() == VALUE_PRINT_DIGITS && line.chars().allMatch(HexFormat::isHexDigit);
    }

    static void write(Split split, List<History> histories, OutputFile file) {
        // Against a source that is gone, every member would go down as deleted there.
        split.requireSource();
        file.write(out -> {
            out.write(HEADING + "2, plan " + split.planId() + "\n");
            for (int i = 0; i < histories.size(); i++) {
                History history = histories.get(i);
                out.write("collection " + i + ", notes " + history.size() + ", expiry "
                        + Objects.toString(history.expiry, "unknown") + ", habits " + Habit.format(history.habits)
                        + "\n");
                history.forEach((id, note) -> out.write(
                        (History.isValuePrint(note) ? HexFormat.of().toHexDigits(id) : note.format(id)) + "\n"));
            }
            out.write(END + "\n");
        });
    }
}
