package dev.rkshard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No command overwrites what it reads. */
class OwnInputsIT {
    private static final Path DUMP = Path.of("samples/rdb/shard-2.rdb.gz");
    private static String report;

    @TempDir
    Path folder;

    private Path input;

    @BeforeAll
    static void scan() {
        report = Run.of("scan", "--rdb", "samples/rdb", "--format", "json")
                .expect(0)
                .out();
    }

    @BeforeEach
    void save() throws IOException {
        input = Files.writeString(folder.resolve("a.json"), report);
    }

    private static Run shell(String... commands) {
        return Run.with(Map.of(), String.join("\n", commands), new Cancellation(), "shell");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "report IN --redact -o OUT",
                "report other.json --baseline IN -o OUT",
                "report other.json --config IN -o OUT",
                "diff other.json IN -o OUT",
                "scan --rdb IN --keys-csv OUT",
                "scan --rdb samples/rdb --nodes IN -o OUT",
                "scan --rdb samples/rdb --monitor-log IN -o OUT",
                "scan --cacert IN -o OUT",
                "scan --cert other.pem --key IN -o OUT",
                "plan split k --rdb IN -o OUT",
                "plan rename --from a --to b --rdb IN -o OUT",
                "plan slots --report IN -o OUT",
                "plan cluster IN -o OUT",
                "split verify IN --record OUT"
            })
    void refusesEverySpellingOfAnInput(String command) throws IOException {
        for (Path output : List.of(
                input,
                Path.of("").toAbsolutePath().relativize(input),
                Files.createSymbolicLink(folder.resolve("soft.json"), input),
                Files.createLink(folder.resolve("hard.json"), input),
                Files.createSymbolicLink(folder.resolve("here"), folder).resolve("./a.json"))) {
            Run run = Run.of(List.of(command.split(" ", -1)).stream()
                    .map(word -> word.equals("IN") ? input : word.equals("OUT") ? output : word)
                    .toList());
            assertThat(run.expect(2).err()).containsAnyOf("would replace a file that this command reads", "both name");
            assertThat(input).hasContent(report);
        }
    }

    @Test
    void keepsTheDumpsOfAFolderButWritesBesideThem() throws IOException {
        Path dump = Files.copy(DUMP, folder.resolve("shard.rdb.gz"));
        Path link = Files.createSymbolicLink(folder.resolve("keys.csv"), dump);

        assertThat(Run.of("scan", "--rdb", folder, "--keys-csv", link).expect(2).err())
                .contains("reads as --rdb");
        assertThat(dump).hasSameBinaryContentAs(DUMP);
        Run.of("scan", "--rdb", folder, "--shard", "shard.rdb.gz", "-o", input).expect(0);
        assertThat(input).content().contains("shard.rdb.gz");
    }

    @Test
    void twoOutputsNeedTwoFilesEvenIfNeitherExists() throws IOException {
        Path other = Files.createSymbolicLink(folder.resolve("here"), folder).resolve("new.txt");

        assertThat(Run.of("scan", "--rdb", DUMP, "-o", folder.resolve("new.txt"), "--keys-csv", other)
                        .expect(2)
                        .err())
                .contains("--output and --keys-csv both name");
    }

    @Test
    void aFileMayBeReadTwice() {
        Run.of("diff", input, input, "-o", folder.resolve("diff.md")).expect(0);
        Run.of("report", input, "--baseline", input, "-o", folder.resolve("a.md"))
                .expect(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"save %s --redact", "report --redact -o %s", "report\nsave %s", "plan cluster -o %s"})
    void theShellKeepsTheFileOfItsReport(String commands) {
        for (String opening : List.of("open ", "report ")) {
            assertThat(shell(opening + input, commands.replace("%s", input.toString()))
                            .expect(2)
                            .err())
                    .contains("the current report was read from");
        }
        assertThat(input).hasContent(report);
    }

    @Test
    void theShellKeepsWhatAScanReadButMayReplaceAnEarlierReport() throws IOException {
        Path nodes = Files.copy(Path.of("samples/rdb/nodes.txt"), folder.resolve("nodes.txt"));

        Run run = shell("open " + input, "scan --rdb samples/rdb --nodes " + nodes, "save " + nodes, "save " + input);

        assertThat(run.expect(2).err()).contains("this shell has read", "Saved " + input);
        assertThat(nodes).hasSameBinaryContentAs(Path.of("samples/rdb/nodes.txt"));
    }
}
