package dev.rkshard.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.support.Program;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextDocumentTest {
    @Test
    void alignsChineseNamesAndCutsLongOnesInTheMiddle() {
        Table table = new Table("Key", ">Bytes").row("购物车:1", 5).row("a" + "-".repeat(40) + "z", null);

        assertThat(table.lines(18)).containsExactly("Key          Bytes", "购物车:1         5", "a----…----z      -");
    }

    @Test
    void wrapsTextWithinTheWidthAndLosesNone() {
        String words = "短语 ".repeat(80) + "x".repeat(250) + " end";

        String page = new TextDocument(false).item(Style.BOLD, "Fix: ", words).toString();

        assertThat(page.lines()).allMatch(line -> TextDocument.width(line) <= TextDocument.WIDTH);
        assertThat(page.replaceAll("\\s", "")).isEqualTo("Fix:" + words.replace(" ", ""));
    }

    @Test
    void factsLineUpAndALongLabelStaysApartFromItsValue() {
        assertThat(new TextDocument(false)
                        .fact("TTL", null)
                        .fact("Split into", 8)
                        .fact("Largest member", 1)
                        .toString()
                        .lines())
                .containsExactly("TTL       not measured", "Split into 8", "Largest member 1");
    }

    @Test
    void aWrappedCommandGivesTheShellTheSameWords() {
        List<String> words = List.of("--from", "{a}:" + "$x;".repeat(90), "--to", "y".repeat(150), "it's");

        String command = new TextDocument(false)
                .command(6, "printf '%s\\n' " + ShellWords.join(words))
                .toString();

        assertThat(command.lines()).allMatch(line -> line.length() <= TextDocument.WIDTH);
        assertThat(Program.runCommand("sh", "-c", command).out().lines()).containsExactlyElementsOf(words);
    }

    @ParameterizedTest
    @CsvSource({"true,,true", "true,1,false", "false,,false"})
    void colourIsOnlyForATerminalWithoutNoColor(boolean terminal, String noColor, boolean coloured) {
        PrintWriter none = new PrintWriter(Writer.nullWriter());
        Invocation invocation = new Invocation(
                InputStream.nullInputStream(),
                none,
                none,
                noColor == null ? Map.of() : Map.of("NO_COLOR", noColor),
                new Invocation.Terminals(terminal, terminal, terminal),
                new Cancellation(),
                new Workspace());

        assertThat(invocation.page().heading("Shards").toString().contains("\033["))
                .isEqualTo(coloured);
    }
}
