package dev.rkshard.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    private static final Path SAMPLE = Path.of("samples/rkshard.yaml");

    @TempDir
    Path folder;

    private Config read(String yaml) throws IOException {
        return ConfigFile.read(Files.writeString(folder.resolve("rkshard.yaml"), yaml));
    }

    @Test
    void readsTheSample() {
        Config config = ConfigFile.read(SAMPLE);

        assertThat(config.failOn()).isEqualTo(Severity.WARNING);
        assertThat(config.gatesTraffic()).isFalse();
        assertThat(config.scanOptions()).containsEntry("max-duration", Duration.ofMinutes(30));
        assertThat(config.limits()).containsEntry(Limit.MAX_KEY_BYTES, 10_485_760.0);
        assertThat(config.budgets())
                .containsExactly(
                        new Budget(new KeyFilter("session:*"), 1_610_612_736L, 65_536L, null, true),
                        new Budget(new KeyFilter("cart:<id>"), null, null, 500L, false));
        assertThat(config.accepted()).extracting(Acceptance::subject).containsExactly(new KeyFilter("ranking:sales"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsWhatWindowsSaves(String charset) throws IOException {
        Path saved = Files.write(
                folder.resolve("windows.yaml"),
                ("\uFEFF" + Files.readString(SAMPLE).replace("\n", "\r\n")).getBytes(charset));

        assertThat(ConfigFile.read(saved)).isEqualTo(ConfigFile.read(SAMPLE));
    }

    @ParameterizedTest
    @CsvSource({"10MB,10485760", "10 mb,10485760", "10m,10000000", "1.5GiB,1610612736", "'1,000',1000"})
    void readsSizesAsRedisConfDoes(String typed, double bytes) throws IOException {
        assertThat(read("Limits:\n  Max-Key-Bytes: " + typed).limits()).containsEntry(Limit.MAX_KEY_BYTES, bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \r\n\n", "\uFEFF", "# nothing yet\n", "---\n", "null\n", "{}", "gate:\nlimits:\n"})
    void refusesAnEmptyFile(String yaml) {
        assertThatThrownBy(() -> read(yaml)).hasMessageContaining("rkshard.yaml is empty");
    }

    @Test
    void aSectionMayBeEmpty() throws IOException {
        assertThat(read("limits:\nbudgets:\naccept: []\n")).isEqualTo(Config.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            limits:/  max-hash-feilds: 5                    | 2 | Did you mean 'max-hash-fields'?
            budget:/  - pattern: a                          | 1 | Did you mean 'budgets'?
            gate:/fail-on: warning                          | 2 | under 'gate:'
            gate:/  fail-on: warn                           | 2 | Did you mean 'warning'?
            gate:/  codes:/    - big-key/    - hotkey       | 4 | Did you mean 'hot-key'?
            gate:/  codes: []                               | 2 | nothing could fail
            /limits:/  max-key-bytes: 10 megs               | 3 | '10 megs' is not a size
            limits:/  max-key-bytes: 1,5GB                  | 2 | is not a size
            limits:/  growth:                               | 2 | growth has no value
            limits:/  growth: 2/  Growth: 3                 | 3 | already set in line 2
            scan:/  heat-window: soon                       | 2 | is not a duration
            budgets:/  - max-bytes: 1mb                     | 2 | needs a pattern
            budgets:/  - pattern: a                         | 2 | needs max-bytes
            budgets:/  - pattern: {shop}                    | 2 | single quotes
            budgets:/  - pattern: *:cart                    | 2 | single quotes
            budgets:/- {pattern: a, max-bytes: 1}/- {pattern: a, max-bytes: 2} | 3 | has a budget already
            accept:/  - code: big-key                       | 2 | needs a reason
            accept:/  - reason: because                     | 2 | Say which finding
            limits:/\tgrowth: 2                             | 2 | Indent with spaces
            limits:/---/gate:                               | 2 | another document
            limits:/  growth:\u00a02/  critical-cpu: 9      | 3 | Line 2 has a no-break space
            just words                                      | 1 | Expected 'key: value'
            """)
    void refusesAMistakeWithItsLine(String yaml, int line, String explanation) {
        assertThatThrownBy(() -> read(yaml.replace('/', '\n')))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.exitCode()).isEqualTo(ExitCode.USAGE))
                .hasMessageContainingAll("rkshard.yaml, line " + line + ":", explanation);
    }

    @Test
    void refusesWhatIsTooLargeTooDeepOrNotUtf8() throws IOException {
        assertThatThrownBy(() -> read("#".repeat(300_000))).hasMessageContaining("over 256 KiB");
        assertThatThrownBy(() -> read("limits: " + "[".repeat(100_000))).hasMessageContaining("16 levels");
        Path latin = Files.writeString(folder.resolve("latin.yaml"), "# café\nlimits:\n", StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> ConfigFile.read(latin)).hasMessageContaining("Save it as UTF-8");
    }
}
