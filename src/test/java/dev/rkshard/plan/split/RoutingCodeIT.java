package dev.rkshard.plan.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.report.plan.RoutingCode;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The printed code is run, and must route as the plan does. */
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
                    "\\xff\\x00商")
            .map(KeyName::parse)
            .toList();

    @TempDir
    Path folder;

    private static List<SplitPlan> plans() {
        KeyName key = KeyName.parse("a\"b\\\\u0022\\x0a\\xff<n>%d");
        return List.of(
                FakeSite.even(3).with(key, 1).plan(16, Routing.DEFAULT, null),
                FakeSite.even(3)
                        .with(key, 1)
                        .plan(7, new Routing(Routing.Hash.MODULO, KeyPattern.parse("sku:<id>"), 1), null),
                FakeSite.even(3).with(key, 1).plan(2, new Routing(Routing.Hash.MODULO, null, 16), "{v2:<n>}:<n>"),
                FakeSite.even(60)
                        .with(key, 1)
                        .plan(
                                64,
                                new Routing(Routing.Hash.CRC32, KeyPattern.parse("<region>\"sku-<id>\\xff"), 1),
                                null));
    }

    private static List<String> expected(List<SplitPlan> plans) {
        return plans.stream()
                .flatMap(plan -> MEMBERS.stream()
                        .map(member -> hex(plan.targets()
                                .get(plan.routing().piece(member, plan.shards()))
                                .key())))
                .toList();
    }

    private static String hex(KeyName name) {
        return HexFormat.of().formatHex(name.bytes());
    }

    private static String quotedMembers() {
        return MEMBERS.stream().map(member -> '"' + hex(member) + '"').collect(Collectors.joining(", "));
    }

    @Test
    void java() throws IOException {
        List<SplitPlan> plans = plans();
        StringBuilder source = new StringBuilder(
                "class Main { public static void main(String[] a) { var hex = java.util.HexFormat.of();");
        for (int i = 0; i < plans.size(); i++) {
            source.append(
                    "for (String m : new String[] {%s}) System.out.println(hex.formatHex(P%d.key(hex.parseHex(m))));%n"
                            .formatted(quotedMembers(), i));
        }
        source.append("}}\n");
        for (int i = 0; i < plans.size(); i++) {
            source.append("class P%d {%n%s}%n".formatted(i, String.join("\n", RoutingCode.JAVA.lines(plans.get(i)))));
        }

        Run run = Program.runCommand(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                Files.writeString(folder.resolve("Main.java"), source));

        assertThat(run.expect(0).out().lines()).containsExactlyElementsOf(expected(plans));
    }

    @Test
    @org.junit.jupiter.api.Tag("extra")
    void python() throws IOException {
        List<SplitPlan> plans = plans();
        String source = plans.stream()
                .map(plan -> String.join("\n", RoutingCode.PYTHON.lines(plan))
                        + "\nfor m in [%s]: print(key(bytes.fromhex(m)).hex())\n".formatted(quotedMembers()))
                .collect(Collectors.joining());

        Run run = Program.runCommand("python3", Files.writeString(folder.resolve("routing.py"), source));

        assertThat(run.expect(0).out().lines()).containsExactlyElementsOf(expected(plans));
    }
}
