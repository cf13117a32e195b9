package dev.rkshard.report;

import static dev.rkshard.support.CostlyIncident.CLIENT;
import static dev.rkshard.support.CostlyIncident.DECOY;
import static dev.rkshard.support.CostlyIncident.KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.base.Cancellation;
import dev.rkshard.support.CostlyIncident;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.Run;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One incident, as the report, its preview, the shell and watch show it. */
class CpuShownIT {
    private static final Path RELEASED = Path.of("src/test/resources/released/report-v1.json");

    @TempDir
    static Path folder;

    private static Path saved;
    private static String node;
    private static Run scan;
    private static Run redacted;
    private static JsonNode window;

    @BeforeAll
    static void incident() {
        saved = folder.resolve("report.json");
        try (CostlyIncident incident = new CostlyIncident()) {
            node = incident.node;
            scan = incident.cluster.scan(CostlyIncident.OPTIONS, "-o", saved).expect(0);
            redacted = incident.cluster
                    .scan(CostlyIncident.OPTIONS, "--redact", "--verbose", "--format", "text")
                    .expect(0);
            window = Run.of("watch", "--cluster", node, "--heat", "monitor", "--count", 1)
                    .expect(0)
                    .json();
        }
    }

    private static String shell(String command, Path report) {
        return Run.with(Map.of(), command, new Cancellation(), "shell", report)
                .expect(0)
                .out();
    }

    /** The rows of the table under that heading. */
    private static List<String> rows(String text, String heading) {
        return text.lines()
                .dropWhile(line -> !line.startsWith(heading))
                .skip(2)
                .takeWhile(line -> !line.isEmpty() && !line.startsWith("- ") && !line.startsWith("Estimates"))
                .toList();
    }

    private static double points(String row) {
        return Double.parseDouble(row.substring(row.lastIndexOf(' ')));
    }

    @Test
    void theLedgerLeadsWithTheCauseAndAddsUp() {
        double cpu = Nodes.one(scan.json().get("shards"), "shard", node)
                .get("cpuPercent")
                .asDouble();
        for (String text : List.of(shell("report --verbose", saved), scan.err(), shell("shard " + node, saved))) {
            List<String> rows = rows(text, "Where the CPU of " + node);
            int last = rows.size() - 1;

            assertThat(rows.get(0)).startsWith("LPOS").contains("{q}</script>", CLIENT);
            assertThat(rows.get(last - 1)).startsWith("unexplained");
            assertThat(rows.stream().limit(last).mapToDouble(CpuShownIT::points).sum())
                    .isCloseTo(points(rows.get(last)), within(0.001))
                    .isCloseTo(cpu, within(0.06));
            assertThat(text).doesNotContain("\033");
            assertThat(rows).allMatch(row -> TextDocument.width(row) <= TextDocument.WIDTH);
        }
    }

    @Test
    void theCostlyKeyStaysInAListThatIsCutShort() {
        assertThat(scan.json().at("/hotKeys/0/key").asText()).isEqualTo(DECOY);
        assertThat(rows(shell("key --top 1", saved), "Hot keys").get(0)).startsWith("{q}</script>");
    }

    @Test
    void redactionCoversThePreviewAndTheLedger() {
        for (String text : List.of(redacted.err(), redacted.out())) {
            assertThat(rows(text, "Where the CPU of").get(0)).startsWith("LPOS");
            assertThat(text).doesNotContain("onerror", "quux", "zorkmid");
        }
    }

    @Test
    void theShellListsCostsAndClients() {
        assertThat(shell("costs --top 1", saved))
                .contains("LPOS", "more; --top")
                .doesNotContain("GET");
        assertThat(shell("costs " + node + " --sort calls --top 1", saved)).contains("GET", DECOY, "web");
        assertThat(shell("clients --top 1", saved)).contains(CLIENT).doesNotContain("web");
        assertThat(shell("clients --sort calls --top 1", saved)).contains("web");
        assertThat(shell("key " + DECOY, saved))
                .containsPattern("CPU +\\S+% of a core")
                .contains("Commands  GET");
    }

    @Test
    void watchPrintsCostsClientsAndParts() {
        assertThat(window.at("/costs/0/key").asText()).isEqualTo(KEY);
        assertThat(window.at("/clients/0/name").asText()).isEqualTo(CLIENT);
        assertThat(Nodes.texts(Nodes.one(window.get("shards"), "shard", node).get("cpuParts"), "part"))
                .contains("commands", "unexplained");
        assertThat(window.at("/keys/0/key").asText()).isEqualTo(DECOY);
        assertThat(Nodes.one(window.get("keys"), "key", KEY).get("cpuPercent").asDouble())
                .isGreaterThan(window.at("/keys/0/cpuPercent").asDouble());
    }

    @Test
    void aReleasedReportClaimsNoCosts() {
        String text = shell("report --verbose", RELEASED);

        assertThat(text.replaceAll("\\s+", " "))
                .contains("gave request rates of keys")
                .doesNotContain("Where the CPU", "CPU of keys", "CPU by command", "Key CPU");
        assertThat(shell("costs\nclients", RELEASED)).contains("Costs were not measured", "Clients were not measured");
        assertThat(Run.of("report", RELEASED, "--format", "html").expect(0).out())
                .doesNotContain("id=\"cpu\"", "id=\"cost-list\"");
    }
}
