package dev.rkshard.report.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.files.OutputFile;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.support.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeysCsvTest {
    @TempDir
    Path folder;

    private static KeySample sample(String name, KeySize size) {
        return new KeySample(KeyName.utf8(name), 0, 7, size, KeySample.UNKNOWN, KeySample.UNKNOWN);
    }

    @Test
    void aShardThatIsReadAgainCountsOnceWhileOthersGoOn() throws IOException {
        Path file = folder.resolve("keys.csv");
        try (KeysCsv csv = new KeysCsv(OutputFile.check(file))) {
            Stream.of("a", "b", "c", "d")
                    .map(shard -> Await.inBackground(() -> {
                        IntStream.range(0, 3000)
                                .forEach(i -> csv.listener().key(shard, sample("stale" + i, KeySize.UNKNOWN)));
                        csv.listener().discard(shard);
                        String again = shard.equals("a") ? "promoted" : shard;
                        IntStream.range(0, 2000)
                                .forEach(i -> csv.listener().key(again, sample(again + i, KeySize.UNKNOWN)));
                        return shard;
                    }))
                    .toList()
                    .forEach(CompletableFuture::join);
            csv.write(true, name -> name);
        }

        assertThat(Files.readAllLines(file).stream().skip(1).sorted().toList())
                .isEqualTo(Stream.of("promoted", "b", "c", "d")
                        .flatMap(shard ->
                                IntStream.range(0, 2000).mapToObj(i -> shard + i + ",0,7," + shard + ",,,,,,true"))
                        .sorted()
                        .toList());
    }

    @Test
    void theOldFileStaysUntilTheNewOneIsWholeAndNothingIsLeftBesideIt() throws IOException {
        Path file = Files.writeString(folder.resolve("keys.csv"), "old");
        try (KeysCsv csv = new KeysCsv(OutputFile.check(file))) {
            csv.listener().key("a", sample("k,1", new KeySize(KeyType.HASH, 120L, false, 3L, KeySize.NO_TTL)));
            assertThat(file).hasContent("old");

            csv.write(false, name -> name);
        }

        assertThat(Files.readAllLines(file))
                .containsExactly(
                        "key,db,slot,shard,type,bytes,exact,elements,ttlMillis,scanComplete",
                        "\"k,1\",0,7,a,hash,120,false,3,-1,false");
        assertThat(folder.toFile().list()).containsExactly("keys.csv");
    }
}
