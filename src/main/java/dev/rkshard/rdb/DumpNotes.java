package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.memory.Allocator;
import dev.rkshard.rdb.format.DumpHeader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What a reader should know of figures that come from dumps. */
final class DumpNotes {
    private static final Pattern CALIBRATED = Pattern.compile("(redis (7\\.0|8\\.0|8\\.6)|valkey (8\\.0|9\\.1))\\..*");
    private static final Duration FAR_APART = Duration.ofMinutes(10);
    private static final int FILES_NAMED = 3;

    private final List<ScannedDump> dumps;
    private final List<String> notes = new ArrayList<>();

    DumpNotes(List<ScannedDump> dumps) {
        this.dumps = dumps.stream().filter(dump -> dump.header != null).toList();
    }

    List<String> all(Allocator allocator) {
        noteModel(allocator);
        long unmodelled = dumps.stream().mapToLong(dump -> dump.unmodelledKeys).sum();
        if (unmodelled > 0) {
            notes.add("For " + Units.count(unmodelled, "key")
                    + " of a module's or another new type, the size is that of the data alone; the server needs more.");
        }
        long expired = dumps.stream().mapToLong(dump -> dump.expiredKeys).sum();
        if (expired > 0) {
            long bytes = dumps.stream().mapToLong(dump -> dump.expiredBytes).sum();
            notes.add("Left out: " + Units.count(expired, "key") + " that had expired when the dump was made, and held "
                    + Units.bytes(bytes) + ".");
        }
        noteTimes();
        noteFiles(
                header -> header.madeAt() == null,
                "No time is recorded in %s, so no key counts as expired and TTLs are unknown.");
        noteFiles(header -> header.checksumOff, "There is no checksum in %s, so damage may go unnoticed.");
        noteFiles(DumpHeader::is32Bit, "A 32-bit server wrote %s; sizes are those on a 64-bit one.");
        return notes;
    }

    private void noteModel(Allocator allocator) {
        List<String> builds = dumps.stream()
                .map(dump -> requireNonNull(dump.header).build(allocator).toString())
                .distinct()
                .toList();
        if (!builds.isEmpty()) {
            boolean calibrated =
                    allocator == Allocator.JEMALLOC && builds.stream().allMatch(CALIBRATED.asMatchPredicate());
            notes.add("Sizes are modelled, as MEMORY USAGE on " + String.join(" and ", builds) + " with --allocator "
                    + allocator.name().toLowerCase(Locale.ROOT)
                    + (calibrated ? "." : "; the model was not checked against such a server."));
        }
    }

    private void noteTimes() {
        TreeSet<Instant> times = new TreeSet<>();
        dumps.stream()
                .map(dump -> requireNonNull(dump.header).madeAt())
                .filter(Objects::nonNull)
                .forEach(times::add);
        if (!times.isEmpty() && times.first().plus(FAR_APART).isBefore(times.last())) {
            notes.add("The dumps were made at different times, from " + times.first() + " to " + times.last() + ".");
        }
    }

    private void noteFiles(Predicate<DumpHeader> applies, String sentence) {
        List<String> names = dumps.stream()
                .filter(dump -> applies.test(requireNonNull(dump.header)))
                .map(dump -> dump.file.name())
                .toList();
        if (!names.isEmpty()) {
            notes.add(sentence.replace(
                    "%s", names.size() > FILES_NAMED ? Units.count(names.size(), "dump") : String.join(", ", names)));
        }
    }
}
