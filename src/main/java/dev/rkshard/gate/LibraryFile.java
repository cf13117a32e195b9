package dev.rkshard.gate;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Printable;
import dev.rkshard.gate.Setting.Section;
import dev.rkshard.library.KeyLayout;
import dev.rkshard.library.Library;
import dev.rkshard.model.keys.KeyType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Reads the catalogue of libraries: the one in the jar, and a config file's entries, which have the same form. */
final class LibraryFile {
    private static final String CATALOGUE = "libraries.yaml";
    private static final List<String> ENTRY =
            List.of("name", "unit", "needs-tag", "cure", "load-cure", "keys", "job-lists", "signs", "hints");
    private static final List<String> KEY = List.of("pattern", "type", "cure");
    private static final List<KeyType> TYPES =
            List.of(KeyType.STRING, KeyType.HASH, KeyType.LIST, KeyType.SET, KeyType.ZSET, KeyType.STREAM);

    /** Each is tried on every key of a scan. */
    private static final int MOST_SIGNS = 200;

    private LibraryFile() {}

    static List<Library> builtIn() {
        byte[] content = Uncheck.get(() -> IOUtils.toByteArray(LibraryFile.class.getResource(CATALOGUE)));
        Section root =
                YamlFile.parse(Path.of(CATALOGUE), content).orElseThrow().section(List.of("libraries"), Map.of());
        return read(root.get("libraries").orElseThrow().items(), false);
    }

    static List<Library> read(List<Setting> entries, boolean custom) {
        List<Library> libraries = new ArrayList<>();
        long signs = 0;
        for (Setting entry : entries) {
            Library library = library(entry, custom);
            signs += Stream.concat(library.signs().stream(), library.hints().stream())
                            .mapToInt(List::size)
                            .sum()
                    + library.jobLists().size();
            if (signs > MOST_SIGNS) {
                throw entry.problem("The libraries have over " + MOST_SIGNS + " signs and hints together.");
            }
            libraries.add(library);
        }
        return List.copyOf(libraries);
    }

    private static Library library(Setting item, boolean custom) {
        Section entry = item.section(ENTRY, Map.of());
        String name = entry.value("name", LibraryFile::words);
        String unit = entry.value("unit", LibraryFile::words);
        String cure = entry.value("cure", LibraryFile::sentence);
        List<Library.Key> keys =
                entry.items("keys").stream().map(LibraryFile::key).toList();
        if (name == null || cure == null || keys.isEmpty()) {
            throw item.problem("A library needs a name, keys and a cure.");
        }
        if (unit != null && keys.stream().noneMatch(key -> key.layout().hasName())) {
            throw item.problem("With a unit, write <name> in the keys where the name of the " + unit + " stands.");
        }
        List<List<KeyLayout>> signs = signs(entry.items("signs"));
        List<List<KeyLayout>> hints = signs(entry.items("hints"));
        if (signs.isEmpty()
                && hints.isEmpty()
                && keys.stream().anyMatch(key -> key.layout().isBare())) {
            throw item.problem("A pattern without fixed text fits every key, so this library needs signs.");
        }
        if (keys.stream().noneMatch(key -> key.layout().hasName())
                && Stream.concat(signs.stream(), hints.stream())
                        .flatMap(List::stream)
                        .anyMatch(KeyLayout::hasName)) {
            throw item.problem("A sign has <name>, so write <name> in the keys too, where the same text stands.");
        }
        return new Library(
                name,
                unit,
                custom,
                requireNonNullElse(entry.value("needs-tag", Setting::truth), true),
                cure,
                entry.value("load-cure", LibraryFile::sentence),
                keys,
                entry.items("job-lists").stream().map(LibraryFile::jobList).toList(),
                signs,
                hints);
    }

    private static KeyLayout jobList(Setting item) {
        KeyLayout layout = item.as(KeyLayout::parse);
        if (layout.isBare() || layout.hasWildcard()) {
            throw item.problem("A job list needs fixed text and no wildcard, as in '<name>:wait'.");
        }
        return layout;
    }

    private static Library.Key key(Setting item) {
        if (item.isText()) {
            return new Library.Key(item.as(KeyLayout::parse), null, null);
        }
        Section entry = item.section(KEY, Map.of());
        KeyLayout layout = entry.value("pattern", KeyLayout::parse);
        if (layout == null) {
            throw item.problem("A key needs a pattern, such as 'jobs:<name>:*', in single quotes.");
        }
        return new Library.Key(
                layout,
                entry.value("type", text -> Setting.choice(text, TYPES)),
                entry.value("cure", LibraryFile::sentence));
    }

    private static List<List<KeyLayout>> signs(List<Setting> lines) {
        return lines.stream()
                .map(line -> {
                    List<KeyLayout> signs = line.items().stream()
                            .map(sign -> sign.as(KeyLayout::parse))
                            .toList();
                    if (signs.isEmpty() || signs.stream().anyMatch(KeyLayout::isBare)) {
                        throw line.problem("A sign needs fixed text, as in '<name>:meta'.");
                    }
                    return signs;
                })
                .toList();
    }

    private static String words(String text) {
        return Printable.of(text.strip().replaceAll("\\s+", " "));
    }

    /** Other sentences follow it. */
    private static String sentence(String text) {
        return words(text).replaceFirst("(?<![.!?。])$", ".");
    }
}
