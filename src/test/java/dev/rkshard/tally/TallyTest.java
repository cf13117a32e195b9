package dev.rkshard.tally;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.TagStats;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TallyTest {
    private final Tally tally = new Tally("shard", TallySettings.DEFAULT, 1);

    private void add(String name, long bytes) {
        KeyName key = KeyName.utf8(name);
        tally.add(
                new KeySample(
                        key,
                        0,
                        key.slot(),
                        new KeySize(KeyType.STRING, bytes, true, null, KeySize.NO_TTL),
                        KeySample.UNKNOWN,
                        KeySample.UNKNOWN),
                1);
    }

    private Keyspace summary() {
        return KeyspaceSummary.of(List.of(tally), TallySettings.DEFAULT);
    }

    @Test
    void aWideTagIsCountedExactlyAmongCountlessOthers() {
        for (int i = 0; i < 100_000; i++) {
            add(i % 50 == 0 ? "{shop}:" + i : "order:{" + i + "}", 100);
        }

        TagStats top = summary().tags().get(0);
        assertThat(List.of(top.tag().toString(), top.keys(), top.bytes(), top.exact()))
                .containsExactly("shop", 2000L, 200_000L, true);
    }

    @Test
    void aWideTagWhoseKeysAllComeLastIsStillFound() {
        IntStream.range(0, 100_000).forEach(i -> add("order:{" + i + "}", 100));
        IntStream.range(0, 2000).forEach(i -> add("{shop}:" + i, 100));

        assertThat(summary().tags().get(0).keys()).isEqualTo(2000);
    }

    @Test
    void aKeyThatScanRepeatsIsListedOnceAndMakesNoGroupOrFamily() {
        IntStream.range(0, 10).forEach(i -> add("big:{a}:{b}", 20 * Units.MIB));

        Keyspace keyspace = summary();
        assertThat(keyspace.bigKeys()).hasSize(1);
        assertThat(keyspace.patterns().get(0).oversizedKeys()).isEqualTo(1);
        assertThat(keyspace.tagFamilies()).isEmpty();
    }
}
