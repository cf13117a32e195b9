package dev.rkshard.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.report.TextDocument;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypedLineTest {
    private static List<String> split(String line) {
        return TypedLine.split(line).arguments();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"order:{o-1}:a", "it's", "q:\"a\":b", "raw:\\xff\\x00", "end\\\\", "a!!b$c`d`", "#1", "a=\"b\""})
    void aNameArrivesAsItWasTyped(String name) {
        assertThat(split("key " + name)).containsExactly("key", name);
    }

    @Test
    void quotesCommentsAndContinuationsWorkAsInAPosixShell() {
        assertThat(split("rkshard a 'b c' \"d \\\" e\" f\\ g --h='i j' 'k'\\''l' '' \\\n 'm'\\\n'n'"))
                .containsExactly("a", "b c", "d \" e", "f g", "--h=i j", "k'l", "", "mn");
        assertThat(split("  # it's a comment \\")).isEmpty();
        assertThat(TypedLine.split("a \\").continued()).isTrue();
        assertThat(TypedLine.split("a \\\\").continued()).isFalse();
        assertThatThrownBy(() -> split("key 'a")).hasMessageContaining("never closed");
    }

    @Property(seed = "5", tries = 500)
    void whatTabInsertsIsReadBack(
            @ForAll @StringLength(min = 1, max = 8) @Chars({'a', 'x', ' ', '\'', '"', '\\', '{', '=', '\n', '#'})
                    String raw) {
        String name = KeyName.utf8(raw).toString();

        assertThat(split("key " + TypedLine.escape(name, (char) 0))).containsExactly("key", name);
        assertThat(split("key '" + TypedLine.escape(name, '\'') + "'")).containsExactly("key", name);
        assertThat(split("key \"" + TypedLine.escape(name, '"') + "\"")).containsExactly("key", name);
    }

    @Property(seed = "5", tries = 300)
    void aPrintedCommandCanBePasted(@ForAll @Size(max = 80) byte[] name) {
        String printed = new TextDocument(false)
                .command(4, "rkshard inspect " + ShellWords.quote(KeyName.of(name)))
                .toString();

        assertThat(KeyName.parse(split(printed).get(1)).bytes()).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "scan --cluster h:1 -a s3cret", "scan --cluster h:1 -as3cret",
                        "scan --cluster h:1 --pass 's3cret s3cret'",
                "scan --pass=s3cret --cluster h:1", "scan --cluster h:1 -a \\\n s3cret",
                        "scan --cluster=redis://u:s3cret@h:1",
                "scan --cluster redis://:s3cret@s3cret@h:1", "scan --cluster u:s3cret@h:1"
            })
    void historyAsksForThePasswordThatWasTyped(String command) {
        assertThat(HistoryFile.withoutPassword(command))
                .doesNotContain("s3cret", "\n")
                .contains("h:1")
                .endsWith("--askpass");
    }
}
