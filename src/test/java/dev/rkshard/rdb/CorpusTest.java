package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.rdb.aof.LaterCommands;
import dev.rkshard.rdb.format.DumpKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Dumps of many versions that another project collected, with the counts that its parser gives. */
@Tag("extra")
class CorpusTest {
    private static Path corpus() {
        return Path.of(requireNonNull(System.getenv("RKSHARD_SHARED"), "RKSHARD_SHARED"), "rdb-corpus");
    }

    static List<String> rows() throws IOException {
        List<String> rows = Files.readAllLines(corpus().resolve("expected.tsv"));
        assertThat(rows).hasSize(41);
        return rows.subList(1, rows.size());
    }

    @ParameterizedTest
    @MethodSource("rows")
    void parsesToTheExpectedCounts(String row) {
        String[] cells = row.split("\t", -1);
        DumpFile file = DumpFile.of(cells[0], corpus().resolve(cells[0]), LaterCommands.UNKNOWN);
        List<DumpKey> keys = Dumps.keys(file);
        List<Long> counts = new ArrayList<>(List.of((long) keys.size()));
        for (String type : List.of("string", "list", "set", "zset", "hash", "stream")) {
            counts.add(keys.stream()
                    .filter(key -> key.value().type().name().equals(type))
                    .count());
        }
        counts.add(keys.stream()
                .map(DumpKey::value)
                .filter(value -> value.type().isSplittable() || value.type().equals(KeyType.LIST))
                .mapToLong(value -> requireNonNull(value.elements()))
                .sum());
        assertThat(counts)
                .isEqualTo(Arrays.stream(cells).skip(2).map(Long::valueOf).toList());

        JsonNode report = Dumps.scan(file.label()).expect(0).json();
        assertThat(report.at("/totals/keys").asLong())
                .isEqualTo(keys.stream().filter(key -> !key.expired()).count());
        keys.stream()
                .filter(key -> key.value().type().isSplittable() && !key.expired())
                .forEach(key -> assertThat((long)
                                Dumps.members(file, key.name().toString()).size())
                        .isEqualTo(key.value().elements()));
    }
}
