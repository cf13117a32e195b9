package dev.rkshard.report.csv;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeysCsvIT {
    private final TestCluster cluster = TestCluster.shared();

    @TempDir
    Path folder;

    @Test
    void listsEveryKeyOnceWithItsSlotShardAndSize() throws IOException {
        cluster.load(1500, i -> List.of("SET", "user:" + i, "v".repeat(i % 200)));
        cluster.load(20_000, i -> List.of("HSET", "big", "field" + i, i));
        Path file = folder.resolve("keys.csv");

        JsonNode report = cluster.scan("--keys-csv", file).expect(0).json();

        List<String[]> rows = Files.readAllLines(file).stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .toList();
        assertThat(rows.stream().map(row -> row[0])).hasSize(1501).doesNotHaveDuplicates();
        assertThat(rows.stream().mapToLong(row -> Long.parseLong(row[5])).sum())
                .isEqualTo(report.at("/totals/bytes").asLong());
        for (String[] row : rows) {
            assertThat(Long.parseLong(row[2])).isEqualTo(cluster.node(0).clusterKeySlot(row[0]));
            assertThat(row[3]).isEqualTo(cluster.address(cluster.indexOf(row[0])));
        }
    }

    @Test
    void aScanThatFailsLeavesTheOldList() throws IOException {
        Path file = Files.writeString(folder.resolve("keys.csv"), "old");

        cluster.scan("--keys-csv", file, "--shard", "nowhere").expect(2);

        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("keys.csv");
    }

    @Test
    void refusesAPathThatCannotTakeIt() {
        assertThat(cluster.scan("--keys-csv", folder.resolve("absent/keys.csv"))
                        .expect(3)
                        .err())
                .contains("no such file or folder");
        assertThat(cluster.scan("--keys-csv", folder.resolve("dump.rdb"))
                        .expect(2)
                        .err())
                .contains("looks like a dump");
        assertThat(cluster.scan("--keys-csv", folder.resolve("a.json"), "-o", folder.resolve("a.json"))
                        .expect(2)
                        .err())
                .contains("both name");
    }
}
