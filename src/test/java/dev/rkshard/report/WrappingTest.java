package dev.rkshard.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.cli.Cli;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.support.Run;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WrappingTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "rkshard plan slots 'my report, v2. final.json' --output plan.json --by bytes",
                "ACL SETUSER rkshard +monitor +wait",
                "apt install redis-server",
                "--max-load 100",
                "'a name with spaces'"
            })
    void whatIsToBePastedStaysOnOneLine(String pasted) {
        for (int words = 0; words < 12; words++) {
            String message = "word ".repeat(words) + "Try: " + pasted + ". " + "word ".repeat(20) + "end";

            List<String> lines = Wrapping.lines(message, 30, List.of());

            assertThat(lines).anyMatch(line -> line.contains(pasted));
            assertThat(lines).allMatch(line -> line.length() <= 30 || line.equals(pasted + "."));
            assertThat(String.join(" ", lines)).isEqualTo(message);
        }
    }

    @Test
    void anErrorIsWrappedOnlyOnATerminalAndKeepsItsPathWhole() {
        String path = "target/no such folder/" + "with a long name/".repeat(6) + "report.json";
        StringWriter err = new StringWriter();
        Invocation terminal = new Invocation(
                InputStream.nullInputStream(),
                new PrintWriter(Writer.nullWriter()),
                new PrintWriter(err),
                Map.of(),
                new Invocation.Terminals(true, true, true),
                new Cancellation(),
                new Workspace());

        Cli.run(terminal, "report", path);

        assertThat(err.toString().lines())
                .hasSizeGreaterThan(1)
                .anyMatch(line -> line.contains(path))
                .allMatch(line -> line.length() <= 80 || line.contains(path));
        assertThat(Run.of("report", path).err()).isEqualTo(err.toString().replace("\n  ", " "));
    }
}
