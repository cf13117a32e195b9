package dev.rkshard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompletionIT {
    @TempDir
    Path folder;

    /** What bash offers for the last of these words. */
    private List<String> offers(String... words) throws IOException {
        Path script = Files.writeString(
                folder.resolve("completion.bash"),
                Run.of("completion").expect(0).out());
        String ask = """
                source "$0"
                COMP_WORDS=(rkshard "$@"); COMP_CWORD=$#; COMP_LINE="${COMP_WORDS[*]}"
                _complete_rkshard 2>/dev/null
                printf '%s\\n' "${COMPREPLY[@]}"
                """;
        return Program.runCommand("bash", "-c", ask, script, words)
                .expect(0)
                .out()
                .lines()
                .toList();
    }

    @Test
    void bashCompletesCommandsOptionsAndChoices() throws IOException {
        assertThat(offers("di")).containsExactly("diff");
        assertThat(offers("scan", "--base")).containsExactly("--baseline");
        assertThat(offers("scan", "--fail-on", "")).containsExactlyInAnyOrder("warning", "critical");
    }

    @Test
    void theVersionIsThatOfTheBuild() throws IOException {
        Matcher version = Pattern.compile("<version>(.*?)</version>").matcher(Files.readString(Path.of("pom.xml")));

        assertThat(version.find()).isTrue();
        assertThat(Program.run(Map.of(), "--version").expect(0).out()).isEqualTo("rkshard " + version.group(1) + "\n");
    }
}
