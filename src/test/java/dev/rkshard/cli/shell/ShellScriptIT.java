package dev.rkshard.cli.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.json.ReportJson;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class ShellScriptIT {
    private static final String SCAN = "scan --heat off --max-load 100 --max-hash-fields 10 --format json\n";

    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    private static Run script(String lines, Object... arguments) {
        return Run.with(Map.of(), lines, new Cancellation(), "shell", arguments);
    }

    private Path savedShop() {
        cluster.load(30, i -> List.of("HSET", "cart:1001", "f" + i, "v"));
        cluster.load(12, i -> List.of("SET", "order:{shop:1}:" + i, "v"));
        Path report = folder.resolve("shop.json");
        script(SCAN + "save " + report, "--cluster", cluster.seed()).expect(0);
        return report;
    }

    @Test
    void drillsDownWithoutAskingTheServers() {
        Path report = savedShop();
        cluster.forEachMaster(Jedis::flushAll);
        Function<String, String> show =
                command -> script(command, report).expect(0).flowed();

        assertThat(show.apply("findings")).contains("1 warning big-key-", "cart:1001 30 elements");
        assertThat(show.apply("findings 1")).contains("rkshard plan split cart:1001");
        assertThat(show.apply("findings critical")).contains("There is no critical finding");
        assertThat(show.apply("shard " + cluster.address(0))).contains("Slots 0-5460", "cart:1001");
        assertThat(show.apply("shard " + cluster.address(1))).doesNotContain("cart:1001");
        assertThat(show.apply("slot 3818")).contains("cart:1001").doesNotContain("order:");
        assertThat(show.apply("slot 1")).contains("found no keys");
        assertThat(show.apply("slot a{b} b")).contains("Same slot");
        assertThat(show.apply("tag {shop:1} --top 3")).contains("{shop:1} 12", "And 9 more");
        assertThat(show.apply("pattern order:*")).contains("Example order:{shop:1}:");
        assertThat(show.apply("key cart:1001")).contains("Length 30 fields", "TTL none", "Traffic not measured");
        assertThat(show.apply("key cart:2")).contains("cannot say whether it exists");
        assertThat(show.apply("report")).contains("Verdict 1 problem");
    }

    @Test
    void inspectAndPlanUseTheShellsClusterAndReport() {
        Path report = savedShop();

        assertThat(script("inspect cart:1001", "--cluster", cluster.seed())
                        .expect(0)
                        .flowed())
                .contains("30 fields");
        assertThat(script("plan split cart:1001 --heat off --format json", "--cluster", cluster.seed())
                        .expect(0)
                        .json()
                        .get("targets"))
                .hasSize(16);
        assertThat(script("plan slots --format json", report).expect(0).json().has("moves"))
                .isTrue();
        assertThat(script("inspect cart:1001", report).expect(2).err()).contains("--cluster");
    }

    @Test
    void goesOnAfterAnErrorAndEndsWithItsCode() {
        Run run = script(
                "\uFEFFkey a\r\n\r\n# why\r\nbogus\r\nkey 'a\r\nopen absent.json\r\nslot \\\r\n foo\r\nexit\r\nslot bar\r\n");

        assertThat(run.expect(2).err())
                .contains("no report yet", "Unknown command 'bogus'", "never closed", "no such file");
        assertThat(run.out()).contains("12182").doesNotContain("bar");
    }

    @Test
    void optionsDoNotCarryOverButTheConnectionDoes() {
        cluster.load(4, i -> List.of("SET", (i == 0 ? "a:" : "b:") + i, "v"));
        Path first = folder.resolve("first.json");
        Path second = folder.resolve("second.json");

        script("connect --cluster " + cluster.seed() + "\nscan --heat off --match a:* -o " + first
                        + "\nscan --heat off -o " + second)
                .expect(0);

        assertThat(ReportJson.read(first).survey().totals().keys()).isEqualTo(1);
        assertThat(ReportJson.read(second).survey().totals().keys()).isEqualTo(4);
    }

    @Test
    void oddNamesReachTheirKeys() {
        byte[] key = "it's \"{a}\"\\\u00ff\n".getBytes(ISO_8859_1);
        cluster.owner(key).set(key, new byte[77]);

        Run run = script(SCAN + "key it's\\ \"{a}\"\\\\\\xff\\x0a", "--cluster", cluster.seed())
                .expect(0);

        assertThat(run.flowed()).contains("Key it's \"{a}\"\\\\\\xff\\x0a Slot 15495", "Type string");
    }

    @Test
    void savesRedactedFilesAndKeepsTheNamesItself() throws IOException {
        Path shared = folder.resolve("shared.md");

        Run run = script("save " + shared + " --redact\nkey cart:1001", savedShop())
                .expect(0);

        assertThat(Files.readString(shared)).contains("cart:#").doesNotContain("cart:1001");
        assertThat(run.flowed()).contains("30 fields");
    }

    @Test
    void aViewOfAnIncompleteReportSaysSo() throws IOException {
        Path report = savedShop();
        Files.writeString(report, Files.readString(report).replace("\"complete\": true", "\"complete\": false"));

        assertThat(script("tags", report).expect(4).out()).startsWith("INCOMPLETE");
    }
}
