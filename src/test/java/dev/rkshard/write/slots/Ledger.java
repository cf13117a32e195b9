package dev.rkshard.write.slots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.Await;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisCluster;

/** An application that increments and deletes counters all along, and knows what each must hold. */
final class Ledger implements AutoCloseable {
    private final JedisCluster client;
    private final List<String> keys;
    private final Map<String, Long> expected = new HashMap<>();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final CompletableFuture<Long> writes;

    Ledger(TestCluster cluster, List<String> tags, int count) {
        keys = IntStream.range(0, count)
                .mapToObj(i -> tags.get(i % tags.size()) + i)
                .toList();
        cluster.load(count, i -> List.of("SET", keys.get(i), 1));
        keys.forEach(key -> expected.put(key, 1L));
        client = new JedisCluster(HostAndPort.from(cluster.address(2)), 30_000, 20);
        writes = Await.inBackground(this::write);
    }

    private long write() {
        Random random = new Random(1);
        long count = 0;
        for (; !stopped.get(); count++) {
            String key = keys.get(random.nextInt(keys.size()));
            if (random.nextInt(3) == 0) {
                assertThat(client.del(key)).as(key).isEqualTo(expected.remove(key) == null ? 0 : 1);
            } else {
                assertThat(client.incr(key)).as(key).isEqualTo(expected.merge(key, 1L, Long::sum));
            }
            Await.pause(Duration.ofNanos(200_000));
        }
        return count;
    }

    /** The master must hold exactly the ledger. */
    void assertHeldBy(Jedis master) {
        stopped.set(true);
        assertThat(writes.join()).isPositive();
        redis.clients.jedis.Pipeline reads = master.pipelined();
        keys.forEach(reads::get);
        List<Object> values = reads.syncAndReturnAll();
        assertThat(IntStream.range(0, keys.size())
                        .filter(i -> !String.valueOf(values.get(i)).equals(String.valueOf(expected.get(keys.get(i)))))
                        .mapToObj(keys::get))
                .isEmpty();
        assertThat(master.dbSize()).isEqualTo(expected.size());
    }

    @Override
    public void close() {
        stopped.set(true);
        client.close();
    }
}
