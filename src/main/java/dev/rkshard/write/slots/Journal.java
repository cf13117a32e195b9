package dev.rkshard.write.slots;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.write.Operator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What the next run must know of open slots and cannot read from the cluster. The file exists only while there is any. */
final class Journal {
    /** The keys of a MIGRATE whose outcome has not been heard. */
    final Set<DbKey> sent = new LinkedHashSet<>();
    /** Keys that stayed on the source when a MIGRATE broke off, and may have reached the target too. */
    final Set<DbKey> late = new LinkedHashSet<>();
    /** The slots in which a key on both masters may be two different keys. */
    final Set<Integer> torn = new TreeSet<>();
    /** The node id of the source that {@link #sent} left. */
    String sender = "";

    private final Path file;
    private final Operator operator;
    private boolean writable = true;

    Journal(Path file, Operator operator) {
        this.file = file;
        this.operator = operator;
    }

    /** Takes over what an earlier run knew of these slots. */
    void load(SlotSet open) {
        try {
            for (String line : open.isEmpty() ? List.<String>of() : Files.readAllLines(file, UTF_8)) {
                String[] words = line.split(" ", 2);
                switch (words[0]) {
                    case "from" -> sender = words[1];
                    case "sent" -> sent.add(DbKey.parse(words[1]));
                    case "late" -> late.add(DbKey.parse(words[1]));
                    case "torn" -> torn.add(Integer.valueOf(words[1]));
                    default -> throw new IllegalArgumentException(line);
                }
            }
        } catch (NoSuchFileException e) {
            return;
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Failure.usage(file + " is not as apply wrote it. Check the keys that it names as docs/apply.md"
                    + " shows, then move it away.");
        }
        sent.removeIf(key -> !open.contains(key.slot()));
        late.removeIf(key -> !open.contains(key.slot()));
        torn.removeIf(slot -> !open.contains(slot));
    }

    /** A disk that fails is no reason to leave slots open. */
    void save() {
        List<String> lines = new ArrayList<>();
        if (!sent.isEmpty()) {
            lines.add("from " + sender);
        }
        sent.forEach(key -> lines.add("sent " + key.stored()));
        late.forEach(key -> lines.add("late " + key.stored()));
        torn.forEach(slot -> lines.add("torn " + slot));
        try {
            if (lines.isEmpty()) {
                Files.deleteIfExists(file);
            } else {
                Files.write(file, lines, UTF_8);
            }
        } catch (IOException e) {
            if (writable) {
                operator.note(Failure.file("write", file, e).getMessage()
                        + " If this run stops, the next will not know which keys were on their way.");
            }
            writable = false;
        }
    }

    /** The keys to tell of when the run stops. The next run judges those that were only sent, if it learns of them. */
    List<DbKey> doubtful() {
        Set<DbKey> keys = new LinkedHashSet<>(late);
        if (!writable) {
            keys.addAll(sent);
        }
        return List.copyOf(keys);
    }
}
