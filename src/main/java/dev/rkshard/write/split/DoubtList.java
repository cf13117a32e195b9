package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.files.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The file in which the user says, member by member, which layout is right. A line finds its member by id, not by name. */
final class DoubtList implements AutoCloseable {
    private static final String HEADING = "# Doubtful members of plan ";
    private static final Pattern LINE =
            Pattern.compile("(\\S+)\\s+\\S+\\s+(\\d{1,4}):(\\p{XDigit}+)(\\s.*)?", Pattern.DOTALL);

    private final Split split;
    private final Path file;

    /** For each collection. A note is the member as it was listed, standing as if the chosen layout were the newer. */
    private final List<NoteTable> choices = new ArrayList<>();

    long chosen;
    long open;

    /** How many choices discard a value. */
    long discards;

    DoubtList(Split split, Path file) {
        this.split = split;
        this.file = file;
        TextFile text = TextFile.of(file, "a list of doubtful members").rereadable();
        long[] lines = new long[split.keys().size()];
        text.forEachLine((line, number) -> Optional.ofNullable(parse(line, number))
                .ifPresent(fields -> lines[Integer.parseInt(fields.group(2))]++));
        LongStream.of(lines).forEach(count -> choices.add(new NoteTable(count)));
        text.forEachLine(this::take);
    }

    private @Nullable Matcher parse(String line, long number) {
        if (line.startsWith(HEADING) && !line.contains(split.planId())) {
            throw Failure.usage(file + " lists the members of another plan.");
        }
        if (line.startsWith("#")) {
            return null;
        }
        Matcher fields = LINE.matcher(line);
        if (!fields.matches()
                || Note.parse(fields.group(3)) == null
                || Integer.parseInt(fields.group(2)) >= split.keys().size()) {
            throw Failure.usage("Line " + number + " of " + file
                    + " is not as --doubts wrote it. Change only the first word of a line.");
        }
        if (!fields.group(1).matches("(?i)old|piece|\\?")) {
            throw Failure.usage("Line " + number + " of " + file + " must begin with old, piece or ?.");
        }
        return fields;
    }

    private void take(String line, long number) {
        Matcher fields = parse(line, number);
        if (fields == null || fields.group(1).equals("?")) {
            open += fields == null ? 0 : 1;
            return;
        }
        long id = Note.idIn(fields.group(3));
        Note listed = requireNonNull(Note.parse(fields.group(3)));
        boolean old = fields.group(1).equalsIgnoreCase("old");
        Note choice = listed.with(old ? Standing.SOURCE_NEWER : Standing.PIECE_NEWER);
        int collection = Integer.parseInt(fields.group(2));
        Note earlier = choices.get(collection).get(id, 1);
        if (earlier != null && earlier.standing() != choice.standing()) {
            throw Failure.usage("Line " + number + " of " + file + " contradicts an earlier line on the same member.");
        }
        if (!old && listed.standing() == Standing.MISPLACED) {
            throw Failure.usage("Line " + number + " of " + file
                    + " keeps a member in the wrong piece. Write it where it belongs, then mark this copy old.");
        }
        if (earlier == null) {
            chosen++;
            discards += listed.in(old ? Side.PIECE : Side.SOURCE) == 0 ? 0 : 1;
            choices.set(collection, choices.get(collection).put(id, choice, 1));
        }
    }

    NoteTable choicesFor(SplitKey key) {
        return choices.get(split.indexOf(key));
    }

    /** Whether the file is a list that somebody has marked. */
    static boolean holdsChoices(Path file) {
        AtomicBoolean marked = new AtomicBoolean();
        if (Files.isRegularFile(file)) {
            TextFile.of(file, "a list of doubtful members")
                    .forEachLine((line, number) ->
                            marked.compareAndSet(false, LINE.matcher(line).matches() && !line.startsWith("?")));
        }
        return marked.get();
    }

    static String heading(Split split) {
        return HEADING + split.planId() + "\n"
                + "# Replace each ? with old or piece: the layout whose value, or lack of the member, is right.\n"
                + "# split settle then gives that to the other layout.\n";
    }

    static String line(int collection, Comparison.Verdict verdict, boolean inLostPiece) {
        MemberPair pair = verdict.pair();
        String why = inLostPiece ? "piece-lost" : verdict.standing().label;
        return "? " + why
                + (pair.piece() == null ? ",only-in-old" : pair.source() == null ? ",only-in-piece" : ",in-both") + " "
                + collection + ":" + verdict.now().format(pair.member().id()) + " \""
                + pair.member().name().abbreviated() + "\"\n";
    }

    @Override
    public void close() {
        choices.forEach(NoteTable::close);
    }
}
