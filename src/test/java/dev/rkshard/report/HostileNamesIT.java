package dev.rkshard.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.HostileNames;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Key names stay text in every form of output. {@code HtmlBrowserIT} shows it for a real browser. */
class HostileNamesIT {
    private static final Pattern CODE_SPAN = Pattern.compile("(?<!`)(`+)(?!`)(.+?)(?<!`)\\1(?!`)");

    @TempDir
    static Path folder;

    private static Run scan;

    @BeforeAll
    static void scan() throws IOException {
        TestCluster cluster = HostileNames.load();
        scan = cluster.scan(
                        HostileNames.LIMIT,
                        "--verbose",
                        "--format",
                        "text",
                        "--keys-csv",
                        folder.resolve("keys.csv"),
                        Stream.of("md", "html", "json")
                                .map(type -> "--output=" + folder.resolve("report." + type))
                                .toList())
                .expect(0);
    }

    private static String read(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }

    @Test
    void noOutputHoldsAControlCharacterButLineFeeds() throws IOException {
        for (String output : List.of(
                scan.out(),
                scan.err(),
                read("report.md"),
                read("report.html"),
                read("report.json"),
                read("keys.csv"))) {
            assertThat(output).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
        }
        assertThat(scan.out()).contains("\\x1b[2J\\x1b]0;owned\\x07red\\xc2\\x9b31m", "line\\x0abreak", "购物车");
    }

    @Test
    void commandsInTheTerminalReachTheShellAsTheSameKeys() throws IOException {
        assertPasteable(Pattern.compile("(?m)^ +rkshard plan split (?:.*\\\\\\n)*+.*")
                .matcher(scan.out())
                .results()
                .map(command -> command.group())
                .toList());
    }

    @Test
    void soDoThoseInJsonAndMarkdown() throws IOException {
        assertPasteable(
                Nodes.texts(new ObjectMapper().readTree(read("report.json")).get("findings"), "command"));
        assertPasteable(Pattern.compile("(?m)^(```+)sh\\n(.*)\\n\\1$")
                .matcher(read("report.md"))
                .results()
                .map(block -> block.group(2))
                .toList());
    }

    /** Runs them in a real shell, with an rkshard that prints its key. */
    private static void assertPasteable(List<String> commands) throws IOException {
        Path script = Files.writeString(
                folder.resolve("paste.sh"),
                "cd \"$1\"\nrkshard() { [ $# = 7 ] && printf '%s\\n' \"$3\"; }\n" + String.join("\n", commands) + "\n");

        List<String> keys =
                Program.runCommand("sh", script, folder).expect(0).out().lines().toList();

        assertThat(keys).noneMatch(key -> key.startsWith("-"));
        assertThat(keys.stream().map(key -> new String(KeyName.parse(key).bytes(), UTF_8)))
                .containsExactlyInAnyOrderElementsOf(HostileNames.ALL);
        assertThat(folder.resolve("owned")).doesNotExist();
    }

    @Test
    void markdownHasNoMarkupOfANameOutsideCode() throws IOException {
        String markdown = read("report.md").replaceAll("(?m)^(```+)sh\\n.*\\n\\1$", "");
        String outsideCode = CODE_SPAN.matcher(markdown).replaceAll("");

        assertThat(markdown).contains("onerror", "@octocat", "**bold**");
        assertThat(outsideCode)
                .doesNotContain("`", "[", "@", "&", "http", "**bold", "smile", "# heading")
                .doesNotContainPattern("(?<!\\\\)<");
    }

    @Test
    void markdownRowsKeepTheirCells() {
        Table table = new Table("Key", ">Bytes");
        HostileNames.texts().forEach(name -> table.row(name, "~1 B"));

        List<String> names = new MarkdownDocument()
                .table(table)
                .toString()
                .lines()
                .skip(2)
                .map(row -> {
                    String[] cells = row.split("(?<!\\\\)\\|", -1);
                    assertThat(cells).hasSize(4);
                    Matcher span = CODE_SPAN.matcher(cells[1].strip().replace("\\|", "|"));
                    assertThat(span.matches()).as(row).isTrue();
                    return span.group(2).replaceFirst("^ (.*) $", "$1");
                })
                .toList();

        assertThat(names).isEqualTo(HostileNames.texts());
    }

    @Test
    void htmlHasOnlyItsOwnElements() throws IOException {
        String html = read("report.html");

        assertThat(html).contains("&lt;/script&gt;&lt;img").doesNotContain("<img", "<!--", "<svg onload");
        assertThat(html.split("</script", -1)).hasSize(3);
    }

    @Test
    void csvCellsAreNoFormulasAndStillNameTheirKeys() throws IOException {
        List<CSVRecord> rows =
                CSVFormat.RFC4180.parse(new StringReader(read("keys.csv"))).getRecords();
        List<String> keys = rows.stream().skip(1).map(row -> row.get(0)).toList();

        assertThat(read("keys.csv").lines()).hasSize(HostileNames.ALL.size() + 1);
        assertThat(keys).allSatisfy(key -> assertThat(key).doesNotContainPattern("(^|;)\\s*[-=+@]"));
        assertThat(keys.stream().map(key -> new String(KeyName.parse(key).bytes(), UTF_8)))
                .containsExactlyInAnyOrderElementsOf(HostileNames.ALL);
    }
}
