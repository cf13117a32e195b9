package dev.rkshard.write.slots;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.write.Operator;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the next run must know and cannot read from the cluster. The file exists while there is any, or a slot is open. */
final class Journal {
    /** The keys of a MIGRATE whose outcome has not been heard. */
    final Set<DbKey> sent = new LinkedHashSet<>();

    /** Keys of a MIGRATE that broke off, which may have stayed on the source and reached the target too. */
    final Set<DbKey> late = new LinkedHashSet<>();

    /** The slots in which a key on both masters may be two different keys. */
    final Set<Integer> torn = new TreeSet<>();

    /** Slots that were found open without a journal, so that any of their keys may be {@link #late}. */
    final Set<Integer> unknown = new TreeSet<>();

    /** Whether slots may be open. Then even an empty file tells that nothing was on its way. */
    boolean open;

    /** The source's, just before the last MIGRATE. */
    CommandCounters source = CommandCounters.UNKNOWN;

    /** The target's at that time, provided that the source was seen to have every {@link #late} key afterwards. */
    CommandCounters target = CommandCounters.UNKNOWN;

    private final Path file;
    private final Operator operator;
    private boolean failed;

    Journal(Path file, Operator operator) {
        this.file = file;
        this.operator = operator;
    }

    /** Takes over what an earlier run knew. */
    void load() {
        try {
            for (String line : Files.readAllLines(file, UTF_8)) {
                String[] words = line.split(" ", 2);
                switch (words[0]) {
                    case "source" -> source = CommandCounters.parse(words[1]);
                    case "target" -> target = CommandCounters.parse(words[1]);
                    case "sent" -> sent.add(DbKey.parse(words[1]));
                    case "late" -> late.add(DbKey.parse(words[1]));
                    case "torn" -> torn.add(Integer.valueOf(words[1]));
                    case "unknown" -> unknown.add(Integer.valueOf(words[1]));
                    default -> throw new IllegalArgumentException(line);
                }
            }
            open = true;
        } catch (NoSuchFileException e) {
            return;
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Failure.usage(file + " is not as apply wrote it. Check the keys that it names as docs/apply.md"
                    + " shows, then move it away.");
        }
    }

    /** Before a slot is opened. */
    void requireWritable() {
        try {
            OutputFile.check(file).write(this::writeTo);
            save();
        } catch (Failure e) {
            throw Failure.access(e.getMessage() + " Without it, a kill could bring deleted keys back unnoticed."
                    + " Copy the plan to a folder that can be written, with that file if it exists.");
        }
    }

    void setOpen(boolean now) {
        if (open != now) {
            open = now;
            save();
        }
    }

    /** A disk that fails is no reason to leave slots open. */
    void save() {
        try {
            if (!open && unknown.isEmpty() && sent.isEmpty() && late.isEmpty() && torn.isEmpty()) {
                file.toFile().delete();
            } else {
                OutputFile.check(file).write(this::writeTo);
            }
        } catch (Failure e) {
            if (!failed) {
                operator.note(
                        e.getMessage() + " If this run stops, the next will not know which keys were on their way.");
            }
            failed = true;
        }
    }

    private void writeTo(Writer out) throws IOException {
        List<String> lines = new ArrayList<>(List.of("source " + source.stored(), "target " + target.stored()));
        sent.forEach(key -> lines.add("sent " + key.stored()));
        late.forEach(key -> lines.add("late " + key.stored()));
        torn.forEach(slot -> lines.add("torn " + slot));
        unknown.forEach(slot -> lines.add("unknown " + slot));
        out.write(String.join("\n", lines) + "\n");
    }

    /** The keys to tell of when the run stops with these slots open. The next run judges those that were only sent, if it learns of them. */
    List<DbKey> doubtful(SlotSet open) {
        return Stream.concat(late.stream(), failed ? sent.stream() : Stream.empty())
                .filter(key -> open.contains(key.slot()) && !torn.contains(key.slot()))
                .distinct()
                .toList();
    }
}
