package dev.rkshard.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.Failure;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsersFilesIT {
    private static final Map<String, String> SMALL_HEAP = Map.of("JAVA_OPTS", "-Xmx64m");
    private static final int JUNK_BYTES = 50_000_000;
    /** Each ends in an argument that reads a file. The certificates are read before any connection is made. */
    private static final List<String> READERS = List.of(
            "report",
            "split verify",
            "scan --rdb samples/rdb --baseline",
            "scan --rdb samples/rdb --config",
            "scan --rdb samples/rdb --nodes",
            "scan --rdb samples/rdb --monitor-log",
            "scan --rdb",
            "scan --cluster 127.0.0.1 --cacert");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"''|x", "''|1", "''|'x\n'", "'{\"a\": \"'|x", "'{\"findings\": ['|'{},'"})
    void refusesJunkInASmallHeap(String start, String repeated) throws IOException {
        Path junk = Files.writeString(folder.resolve("junk"), start + repeated.repeat(JUNK_BYTES / repeated.length()));
        List<String> commands =
                READERS.stream().map(reader -> reader + " " + junk).toList();
        Path script = Files.write(folder.resolve("script"), commands);

        try (Program shell =
                Program.command(SMALL_HEAP, "sh", "-c", "\"$0\" shell < \"$1\"", Program.LAUNCHER, script)) {
            assertThat(shell.finish().expect(2).err().lines())
                    .hasSameSizeAs(commands)
                    .allMatch(line -> line.contains(junk.toString()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"report", "scan --rdb samples/rdb --monitor-log"})
    void refusesAnEndlessPipeInASmallHeap(String reader) {
        try (Program program = Program.command(
                SMALL_HEAP, "sh", "-c", "yes | tr -d '\\n' | \"$0\" " + reader + " /dev/stdin", Program.LAUNCHER)) {
            assertThat(program.finish().expect(2).err()).containsAnyOf("too large", "no line of MONITOR");
        }
    }

    @Test
    void refusesJunkWithTheOutlineOfAReport() throws IOException {
        Path junk = Files.writeString(
                folder.resolve("junk.json"),
                "{\"schemaVersion\": 1, \"findings\": [], \"notes\": [" + "\"ab\",".repeat(JUNK_BYTES / 5) + "\"\"]}");

        assertThat(Program.run(SMALL_HEAP, "report", junk).expect(2).err()).contains("too large for this heap");
    }

    @Test
    void readsAReportFromAPipe() {
        String command = "\"$0\" scan --rdb samples/rdb --format json | \"$0\" report /dev/stdin";

        assertThat(Program.runCommand("sh", "-c", command, Program.LAUNCHER)
                        .expect(0)
                        .out())
                .contains("shard-1.rdb.gz");
    }

    @ParameterizedTest
    @CsvSource({"-cf,gnu", "-czf,gnu", "-cf,pax", "-czf,ustar"})
    void saysThatATarArchiveIsOne(String create, String format) {
        Path archive = folder.resolve("backup");
        Program.runCommand("tar", "--format", format, create, archive, "samples/rdb/nodes.txt")
                .expect(0);

        for (String reader : READERS) {
            Run run = Run.of(reader.split(" ", -1), archive);
            assertThat(run.expect(reader.equals("scan --rdb") ? 3 : 2).err()).contains("a tar archive");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void readsTextByItsMarkPlainOrGzip(String charset) throws IOException {
        byte[] saved = "\uFEFF订单 é\r\n".getBytes(charset);

        assertThat(TextFile.of(Files.write(folder.resolve("plain"), saved), "a note")
                        .text())
                .isEqualTo("订单 é\r\n");
        assertThat(TextFile.of(gzip(saved), "a note").text()).isEqualTo("订单 é\r\n");
    }

    @Test
    void theLimitIsOnTheUnpackedText() throws IOException {
        Path file = gzip("x".repeat(1025).getBytes(UTF_8));

        assertThat(TextFile.of(file, "a note", 1025).bytes()).hasSize(1025);
        assertThatThrownBy(() -> TextFile.of(file, "a note", 1024).bytes())
                .isInstanceOf(Failure.class)
                .hasMessageContaining("too large for a note");
    }

    private Path gzip(byte[] content) throws IOException {
        Path file = folder.resolve("packed");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(content);
        }
        return file;
    }
}
