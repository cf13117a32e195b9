package dev.rkshard.rdb.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.files.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that a server would load, by its manifest. Those that it lists as history are left out. */
record Manifest(List<Path> bases, List<Path> increments) {
    private static final Pattern WORD = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|\\S+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|(.))");

    static Manifest read(Path file) {
        Manifest manifest = new Manifest(new ArrayList<>(), new ArrayList<>());
        TextFile.of(file, "the manifest of an append-only file", Units.MIB).forEachLine((line, number) -> {
            if (!line.startsWith("#") && !manifest.add(file, fields(line))) {
                throw Failure.access(
                        "Cannot read " + file + ": line " + number
                                + " is not one of an append-only file's manifest, such as: file appendonly.aof.1.base.rdb seq 1 type b");
            }
        });
        if (manifest.bases.size() > 1 || (manifest.bases.isEmpty() && manifest.increments.isEmpty())) {
            throw Failure.access("Cannot read " + file + ": this manifest of an append-only file lists "
                    + (manifest.bases.isEmpty() ? "no file." : "more than one base."));
        }
        return manifest;
    }

    private boolean add(Path manifest, Map<String, String> fields) {
        String name = fields.getOrDefault("file", "");
        String type = fields.getOrDefault("type", "").toLowerCase(Locale.ROOT);
        if (!name.matches("[^/\\x00]+") || !type.matches("[bih]")) {
            return false;
        }
        if (!type.equals("h")) {
            (type.equals("b") ? bases : increments).add(manifest.resolveSibling(name));
        }
        return true;
    }

    private static Map<String, String> fields(String line) {
        Map<String, String> fields = new HashMap<>();
        Iterator<String> words =
                WORD.matcher(line).results().map(MatchResult::group).iterator();
        while (words.hasNext()) {
            fields.put(words.next().toLowerCase(Locale.ROOT), words.hasNext() ? unquoted(words.next()) : "");
        }
        return fields;
    }

    /** A server quotes a name that has a space, and escapes each byte that is not ASCII. */
    private static String unquoted(String word) {
        if (!word.matches("\".*\"")) {
            return word;
        }
        String bytes = ESCAPE.matcher(
                        new String(word.substring(1, word.length() - 1).getBytes(UTF_8), ISO_8859_1))
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) == null
                                ? escape.group(2)
                                : Character.toString(Integer.parseInt(escape.group(1), 16))));
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }
}
