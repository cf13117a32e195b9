package dev.rkshard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {
    @TempDir
    Path folder;

    private static boolean optimizes(Object... arguments) {
        // With -version, Java ends before it runs the jar.
        String flags = Program.run(Map.of("JAVA_OPTS", "-XX:+PrintFlagsFinal -version"), arguments)
                .expect(0)
                .out();
        assertThat(flags).containsPattern("TieredStopAtLevel += [14] ");
        return flags.matches("(?s).*TieredStopAtLevel += 4 .*");
    }

    @Test
    void onlyALargeInputGetsTheOptimizingCompiler() throws IOException {
        Path dumps = Files.createDirectory(folder.resolve("my dumps"));
        Path one = Files.write(dumps.resolve("one.rdb"), new byte[110_000_000]);
        Path other = Files.copy(one, dumps.resolve("other.rdb"));

        assertThat(optimizes()).isFalse();
        assertThat(optimizes("slot", "x")).isFalse();
        assertThat(optimizes("scan", "--cluster", "127.0.0.1:7001")).isFalse();
        assertThat(optimizes("scan", "--rdb", one, "--match", "")).isFalse();

        assertThat(optimizes("scan", "--rdb", one, other)).isTrue();
        assertThat(optimizes("plan", "slots", "--rdb=" + dumps)).isTrue();
        assertThat(optimizes("scan", "--rdb", "-")).isTrue();
    }
}
