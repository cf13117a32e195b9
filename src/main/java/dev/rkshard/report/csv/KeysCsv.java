package dev.rkshard.report.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.files.OutputFile;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeyListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** A CSV file with a row for every key of a scan. It takes the same memory however many there are. */
public final class KeysCsv implements AutoCloseable {
    private static final CSVFormat FORMAT = CSVFormat.RFC4180
            .builder()
            .setHeader("key", "db", "slot", "shard", "type", "bytes", "exact", "elements", "ttlMillis", "scanComplete")
            .setRecordSeparator('\n')
            .get();

    /** What makes a spreadsheet read a formula: at the start of a cell, or where some locales would start one. */
    private static final Pattern FORMULA_START = Pattern.compile("^[-=+@＝＋－＠\\p{Z}]|;(?=[\\p{Z}\"]*+[-=+@＝＋－＠])");

    private final OutputFile file;
    private final KeySpool spool;

    public KeysCsv(OutputFile file) {
        this.file = file;
        Path path = file.path().toAbsolutePath();
        // Beside the list, where there must be room for as much again; the temporary folder may be in memory.
        boolean stream = Files.exists(path) && !Files.isRegularFile(path);
        try {
            spool = new KeySpool(
                    stream
                            ? Path.of(System.getProperty("java.io.tmpdir"))
                            : requireNonNull((Files.exists(path) ? path.toRealPath() : path).getParent()));
        } catch (IOException e) {
            throw Failure.file("write", file.path(), e);
        }
    }

    public KeyListener listener() {
        return spool;
    }

    /** Replaces the file by the keys that were heard of. Every row says whether they are all. */
    public void write(boolean scanComplete, UnaryOperator<KeyName> presentName) {
        file.write(out -> {
            CSVPrinter rows = new CSVPrinter(out, FORMAT);
            Map<String, String> labels = new HashMap<>();
            UnaryOperator<String> label = name -> labels.computeIfAbsent(name, unused -> text(Printable.of(name)));
            spool.replay((shard, key) -> {
                KeySize size = key.size();
                rows.printRecord(
                        text(presentName.apply(key.key()).toString()),
                        key.db(),
                        key.slot(),
                        label.apply(shard),
                        size.type() == null ? null : label.apply(size.type().name()),
                        size.bytes(),
                        size.bytes() == null ? null : size.exact(),
                        size.elements(),
                        size.ttlMillis(),
                        scanComplete);
            });
        });
    }

    /** Uses the escapes of a key's text form, so that the cell still names the same key. */
    private static String text(String cell) {
        return FORMULA_START
                .matcher(cell)
                .replaceAll(start -> Matcher.quoteReplacement(
                        HexFormat.of().withPrefix("\\x").formatHex(start.group().getBytes(UTF_8))));
    }

    @Override
    public void close() {
        try {
            spool.close();
        } catch (IOException e) {
            throw Failure.file("write", file.path(), e);
        }
    }
}
