package dev.rkshard.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Units;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.MadeUpCluster;
import dev.rkshard.rules.Rules;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShortReportTest {
    /** A warning about a hot key leads it, above two critical big keys. */
    private static final Path INCIDENT = Path.of("src/test/resources/released/gated-report-v1.json");

    private static final List<String> DUMPS = List.of("--rdb", "samples/rdb", "--nodes", "samples/rdb/nodes.txt");
    private static final String SMALL_KEY = "{shop:1}:order:5";

    @TempDir
    static Path folder;

    private static Path saved;
    private static String brief;

    @BeforeAll
    static void scan() {
        saved = folder.resolve("report.json");
        brief = Run.of("scan", DUMPS, "-o", saved).expect(0).out();
    }

    private static String text(Report report, Detail detail) {
        Document page = new TextDocument(false);
        ReportDocument.write(page, report, detail);
        return page.toString();
    }

    private static String shell(String command, Path report) {
        return Run.with(Map.of(), command, new Cancellation(), "shell", report)
                .expect(0)
                .out();
    }

    private static Finding finding(String id, Severity severity, Subject.Kind kind, double cpu, int words) {
        Text prose = Text.of("word ".repeat(words).strip());
        return new Finding(
                id,
                new FindingCode("big-key"),
                severity,
                new Subject(kind, Text.of(id), null, null),
                new Measure(cpu, null, cpu > 0 ? Measure.Unit.CPU_PERCENT : Measure.Unit.BYTES, null),
                new Finding.Explanation(prose, prose, null, null),
                null,
                null);
    }

    @Test
    void oneProblemFitsFiftyLinesHoweverWordy() {
        Survey survey = ReportJson.read(INCIDENT).survey();
        Finding note = finding("note", Severity.INFO, Subject.Kind.KEY, 0, 150);
        Report report = Rules.revise(
                Rules.judge(survey), List.of(finding("one", Severity.WARNING, Subject.Kind.KEY, 0, 135), note));

        assertThat(text(report, Detail.SHORT))
                .hasLineCount(50)
                .contains("Verdict", "1. WARNING", "2  INFO", "\nShards\n", "\nPatterns (", "{shop:<id>}:order:<id>");
    }

    @Test
    void theShortFormEndsWithHowToSeeTheRest() throws IOException {
        Path file = folder.resolve("all.txt");
        shell("save --verbose " + file, saved);

        assertThat(brief)
                .doesNotContain("\nBig keys\n", "\nSlots\n", "\nTags\n")
                .contains("Sizes are modelled");
        assertThat(brief.lines().toList()).last().asString().contains("--verbose");
        assertThat(Run.of("report", saved, "--verbose").expect(0).out())
                .contains("\nBig keys\n", "\nHot keys\n", "\nSlots\n", "\nTags\n")
                .isEqualTo(Files.readString(file));
        assertThat(Run.of("report", saved, "--format", "markdown").expect(0).out())
                .contains("### Big keys", "### Tags");
    }

    @Test
    void smallRowsAreListedOnlyForThoseWhoAskForANumber() {
        for (String format : List.of("text", "markdown", "html")) {
            String row = format.equals("html") ? "<td>" + SMALL_KEY : SMALL_KEY;
            assertThat(Run.of("report", saved, "-v", "--format", format)
                            .expect(0)
                            .out())
                    .contains("cart:1001")
                    .doesNotContain(row, "it makes slot", "Masters");
            assertThat(Run.of("report", saved, "--top", 30, "--format", format)
                            .expect(0)
                            .out())
                    .contains(row);
        }
        assertThat(Run.of("scan", DUMPS, "--top", 60)
                        .expect(0)
                        .out()
                        .lines()
                        .dropWhile(line -> !line.equals("Big keys"))
                        .skip(2)
                        .takeWhile(line -> !line.isEmpty()))
                .hasSize(60);
    }

    @Test
    void aWarningAboveACriticalSaysWhy() {
        for (String format : List.of("text", "markdown", "html")) {
            assertThat(Run.of("report", INCIDENT, "--format", format).expect(0).out())
                    .containsOnlyOnce("first, as the verdict");
        }
        assertThat(shell("findings", INCIDENT)).contains(ProblemList.WHY_FIRST);
        assertThat(shell("findings 1", INCIDENT)).contains(ProblemList.WHY_FIRST);
        assertThat(brief).doesNotContain(ProblemList.WHY_FIRST);
    }

    @Test
    void onlyTheVerdictsCauseStandsAboveACritical() {
        List<Report.Problem> problems = Report.problems(List.of(
                finding("key", Severity.CRITICAL, Subject.Kind.KEY, 0, 1),
                finding("tag", Severity.WARNING, Subject.Kind.TAG, 0, 1),
                finding("busy", Severity.WARNING, Subject.Kind.SHARD, 40, 1),
                finding("busiest", Severity.WARNING, Subject.Kind.SHARD, 70, 1)));

        assertThat(problems).map(problem -> problem.cause().id()).containsExactly("busiest", "key", "busy", "tag");
    }

    @Test
    void thirtyMastersAndTwoHundredFindingsStayReadable() {
        MadeUpCluster cluster = new MadeUpCluster(30, 0).fill(1000, 1).put(16_000, Units.MIB, 1);
        cluster.gaps = IntStream.range(0, 30).mapToObj(i -> "Gap " + i + ".").toList();
        Report report = Rules.revise(
                Rules.judge(cluster.survey()),
                IntStream.range(0, 200)
                        .mapToObj(i -> finding(
                                "k" + i, i < 20 ? Severity.CRITICAL : Severity.WARNING, Subject.Kind.KEY, 0, 20))
                        .toList());

        String text = text(report, Detail.SHORT);

        assertThat(text.lines()).hasSizeLessThan(80);
        assertThat(text)
                .contains("INCOMPLETE", "Missing  And 25 more.", "And 184 more, 4 of them critical", "\nm29 ")
                .contains("And 20 more, each with at most 533 KiB of keys, 546 requests/s.");
        assertThat(text(report, Detail.VERBOSE)).contains("\n200. WARNING", "Gap 29.", "\nm28 ");
    }

    @Test
    void mastersAreCountedOnlyWhenAllOfThemAreShort() {
        MadeUpCluster cluster = new MadeUpCluster(3, 0).fill(10_000, 1);
        IntStream.range(0, 3).forEach(master -> cluster.maxMemories.put(master, 500 * Units.MIB));
        Report roomy = Rules.judge(cluster.survey());
        Report busy = Rules.judge(cluster.chargeAll(270).survey());
        IntStream.range(0, 3).forEach(master -> cluster.maxMemories.put(master, 60 * Units.MIB));
        Report full = Rules.judge(cluster.chargeAll(3).survey());

        assertThat(roomy.sizing()).isNotNull();
        assertThat(text(roomy, Detail.VERBOSE)).doesNotContain("Masters  ");
        assertThat(text(busy, Detail.SHORT)).containsPattern("Masters  .* for CPU");
        assertThat(text(full, Detail.SHORT)).containsPattern("Masters  .* for memory");
    }
}
