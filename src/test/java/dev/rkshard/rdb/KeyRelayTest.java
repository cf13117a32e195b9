package dev.rkshard.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.rdb.format.DumpString;
import dev.rkshard.support.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KeyRelayTest {
    private final ExecutorService threads = Parallel.pool(3, "test-tally");
    private final List<KeySample> keys = IntStream.range(0, 20_000)
            .mapToObj(i -> KeySample.of(new KeyId(0, KeyName.utf8("key:" + i))))
            .toList();
    private final AtomicInteger counted = new AtomicInteger();

    @AfterEach
    void end() {
        threads.shutdown();
    }

    @Test
    void everyKeyArrivesInOrder() {
        List<KeySample> heard = new ArrayList<>();
        KeyRelay relay = new KeyRelay(heard::add, threads);
        keys.forEach(relay::add);
        relay.finish();

        assertThat(heard).isEqualTo(keys);
    }

    @Test
    void aFailureOfTheOtherThreadEndsTheReadingAndIsNeverLost() {
        Failure full = Failure.access("The disk is full.");
        KeyRelay relay = new KeyRelay(
                key -> {
                    counted.incrementAndGet();
                    throw full;
                },
                threads);

        assertThatThrownBy(() -> keys.forEach(relay::add)).isSameAs(full);
        assertThatThrownBy(relay::finish).isSameAs(full);
        assertThat(counted).hasValue(1);
    }

    @Test
    void longNamesDoNotPileUpBeforeASlowConsumer() {
        KeyRelay relay = new KeyRelay(
                key -> {
                    Await.pause(Duration.ofMillis(50));
                    counted.incrementAndGet();
                },
                threads);
        relay.add(KeySample.of(new KeyId(0, KeyName.of(new byte[DumpString.LONGEST_NAME]))));

        assertThat(counted).hasValue(1);
    }
}
