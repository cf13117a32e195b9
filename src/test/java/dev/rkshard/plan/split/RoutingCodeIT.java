package dev.rkshard.plan.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.report.plan.RoutingCode;
import dev.rkshard.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The printed code is run, and must route the plan's test vectors and awkward members as the plan does. */
class RoutingCodeIT {
    private static final List<KeyName> MEMBERS = Stream.of(
                    "",
                    "7",
                    "007",
                    "-7",
                    "sku:",
                    "sku:35",
                    "sku:35:q",
                    "sku:999999999999999999",
                    "sku:9999999999999999999",
                    "sku:1\\x0a",
                    "eu\"sku-12\\xffz",
                    "\"sku-",
                    "eu",
                    "+7",
                    "1_0",
                    "sku:٣",
                    "sku:\\xb2",
                    "sku:9007199254740993",
                    "sku:é😀:q",
                    "商:\\xc3",
                    "商:41品",
                    "\\xff\\x00商")
            .map(KeyName::parse)
            .toList();

    @TempDir
    Path folder;

    private static final List<SplitPlan> PLANS = plans();

    /** Every kind of routing, and every way to name the pieces. */
    private static List<SplitPlan> plans() {
        KeyName key = KeyName.parse("a\"b\\\\u0022\\x0a\\xff<n>%d<%shards%>${x}&商");
        List<SplitPlan> plans = new ArrayList<>();
        for (Routing.Hash hash : Routing.Hash.values()) {
            for (String by : Arrays.asList(null, "sku:<id>", "<region>\"sku-<id>\\xff", "商:<id>品")) {
                KeyPattern pattern = by == null ? null : KeyPattern.parse(by);
                plans.add(FakeCluster.even(3).with(key, 1).plan(7, new Routing(hash, pattern, 1), null));
                plans.add(FakeCluster.even(3).with(key, 1).plan(3, new Routing(hash, pattern, 16), "{v2:<n>}:<n>"));
            }
            Routing plain = new Routing(hash, null, 1);
            plans.add(FakeCluster.even(3).with(key, 1).plan(1, plain, "only"));
            SplitPlan listed = FakeCluster.even(60).with(key, 1).plan(64, plain, null);
            assertThat(listed.naming().template()).isNull();
            plans.add(listed);
        }
        return plans;
    }

    private static Stream<SplitPlan.Vector> vectors(SplitPlan plan) {
        assertThat(plan.testVectors()).isNotEmpty();
        return Stream.concat(
                plan.testVectors().stream(),
                MEMBERS.stream()
                        .map(member ->
                                new SplitPlan.Vector(member, plan.routing().piece(member, plan.shards()))));
    }

    private static String hex(KeyName name) {
        return HexFormat.of().formatHex(name.bytes());
    }

    /** The text once for each plan, with its INDEX, its MEMBERS as strings in hex, and its CODE. */
    private static List<String> forEachPlan(RoutingCode language, String text) {
        return IntStream.range(0, PLANS.size())
                .mapToObj(i -> text.replace("INDEX", String.valueOf(i))
                        .replace(
                                "MEMBERS",
                                vectors(PLANS.get(i))
                                        .map(vector -> '"' + hex(vector.member()) + '"')
                                        .collect(Collectors.joining(", ")))
                        .replace("CODE", String.join("\n", language.lines(PLANS.get(i)))))
                .toList();
    }

    private static String all(RoutingCode language, String text) {
        return String.join("\n", forEachPlan(language, text));
    }

    private Path write(String name, String source) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), source);
    }

    /** The command that prints each member's piece, and its key in hex. */
    private List<Object> program(RoutingCode language) throws IOException {
        return switch (language) {
            case JAVA ->
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        write(
                                "Main.java",
                                "class Main { public static void main(String[] a) {" + all(language, "PINDEX.run();")
                                        + "}}\n" + all(language, """
                        class PINDEX {
                        CODE
                        static void run() {
                            var hex = java.util.HexFormat.of();
                            for (String m : new String[] {MEMBERS})
                                System.out.println(piece(hex.parseHex(m)) + " " + hex.formatHex(key(hex.parseHex(m))));
                        }}
                        """)));
            case PYTHON -> List.of("python3", write("routing.py", all(language, """
                CODE
                for m in map(bytes.fromhex, [MEMBERS]): print(piece(m), key(m).hex())
                """)));
            // As a module, which is strict. A member that is text is also given as a string.
            case JAVASCRIPT -> List.of("node", write("routing.mjs", all(language, """
                {
                CODE
                for (const m of [MEMBERS].map(m => Buffer.from(m, "hex"))) {
                    const text = Buffer.from(m.toString()).equals(m) ? m.toString() : m;
                    console.log(piece(m) + " " + key(text).toString("hex"));
                }}
                """)));
            case GO -> {
                List<String> packages = forEachPlan(language, """
                    package pINDEX
                    import ("encoding/hex"; "fmt")
                    CODE
                    func Run() {
                        for _, h := range []string{MEMBERS} {
                            m, _ := hex.DecodeString(h)
                            fmt.Printf("%d %x\\n", piece(string(m)), key(string(m)))
                        }
                    }
                    """);
                for (int i = 0; i < packages.size(); i++) {
                    write("p" + i + "/routing.go", packages.get(i));
                }
                write("go.mod", "module routing\ngo 1.18\n");
                write(
                        "main.go",
                        "package main\n" + all(language, "import \"routing/pINDEX\"") + "\nfunc main() {\n"
                                + all(language, "pINDEX.Run()") + "\n}\n");
                yield List.of("sh", "-c", "cd \"$0\" && GOCACHE=$0/cache GOPATH=$0/path exec go run .", folder);
            }
        };
    }

    private void assertRoutesAsPlanned(RoutingCode language) throws IOException {
        assertThat(Program.runCommand(program(language)).expect(0).out().lines())
                .containsExactlyElementsOf(PLANS.stream()
                        .flatMap(plan -> vectors(plan)
                                .map(vector -> vector.target() + " "
                                        + hex(plan.targets()
                                                .get(vector.target())
                                                .key())))
                        .toList());
    }

    @Test
    void java() throws IOException {
        assertRoutesAsPlanned(RoutingCode.JAVA);
    }

    /** A language that is not installed fails this. */
    @Tag("extra")
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "JAVA")
    void otherLanguages(RoutingCode language) throws IOException {
        assertRoutesAsPlanned(language);
    }
}
