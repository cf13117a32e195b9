package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.files.OutputFile;
import dev.rkshard.json.Json;
import dev.rkshard.report.Page;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a result goes that is either text or JSON. */
public final class TextOrJsonOptions {
    public enum Format {
        TEXT,
        JSON
    }

    @Option(names = "--format", paramLabel = "text|json", description = "What goes to stdout. Default: text.")
    Format format = Format.TEXT;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Also write this file, in the format of its extension. Repeatable.")
    List<Path> paths = new ArrayList<>();

    private final Map<OutputFile, Format> files = new LinkedHashMap<>();

    /** The first JSON file that is written, or null. */
    @Nullable
    public Path jsonFile() {
        return paths.stream()
                .filter(path -> hasExtension(path, ".json"))
                .findFirst()
                .orElse(null);
    }

    /** Refuses what cannot be written, before the work begins. */
    public void prepare() {
        for (Path path : paths) {
            if (!hasExtension(path, ".json") && !hasExtension(path, ".txt")) {
                throw Failure.usage(
                        "The name " + path + " does not say which format to write. End it in .json or .txt.");
            }
            files.put(OutputFile.check(path), hasExtension(path, ".json") ? Format.JSON : Format.TEXT);
        }
    }

    private static boolean hasExtension(Path path, String extension) {
        return path.toString().toLowerCase(Locale.ROOT).endsWith(extension);
    }

    /** If a file fails, the result still reaches stdout. */
    public void publish(Invocation invocation, Object document, Consumer<Page> text) {
        try {
            files.forEach(
                    (file, fileFormat) -> file.write(out -> write(fileFormat, document, text, new Page(false), out)));
        } finally {
            print(invocation, document, text);
        }
    }

    private void print(Invocation invocation, Object document, Consumer<Page> text) {
        try {
            write(format, document, text, invocation.page(), invocation.out());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        invocation.out().flush();
    }

    private static void write(Format format, Object document, Consumer<Page> text, Page page, Writer out)
            throws IOException {
        if (format == Format.JSON) {
            Json.write(document, out);
        } else {
            text.accept(page);
            out.write(page.toString());
        }
    }
}
