package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.support.Await;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClusterClient;

/** An application in the middle of a migration: it sets, increments and deletes fields in the source, then in the piece. */
final class DualWriter implements AutoCloseable {
    static final int FIELDS = 200_000;
    static final String KEY = "cart:1001";

    private static final int BUSY_FIELDS = 20;

    private final Map<Integer, Long> record = new HashMap<>();
    private final AtomicBoolean stop = new AtomicBoolean();
    private final AtomicLong writes = new AtomicLong();
    private final CompletableFuture<Boolean> done;

    /** The source starts with field {@code i} holding {@code i}. */
    DualWriter(Migration migration) {
        IntStream.range(0, FIELDS).forEach(i -> record.put(i, (long) i));
        done = Await.inBackground(() -> write(migration));
    }

    static byte[] field(int i) {
        return ByteBuffer.allocate(8)
                .put(new byte[] {0, (byte) 0xff, '\r', '\n'})
                .putInt(i)
                .array();
    }

    private boolean write(Migration migration) {
        Random random = new Random(7);
        Set<redis.clients.jedis.HostAndPort> seeds =
                Set.of(redis.clients.jedis.HostAndPort.from(migration.cluster.seed()));
        // Patient, since an increment that timed out and was sent again would spoil the record.
        try (RedisClusterClient client = RedisClusterClient.builder()
                .nodes(seeds)
                .clientConfig(DefaultJedisClientConfig.builder()
                        .socketTimeoutMillis(60_000)
                        .build())
                .maxAttempts(1000)
                .maxTotalRetriesDuration(Duration.ofMinutes(2))
                .build()) {
            while (!stop.get()) {
                int i = random.nextInt(random.nextInt(10) == 0 ? BUSY_FIELDS : FIELDS + 10_000);
                long number = 1L + random.nextInt(1000);
                int kind = random.nextInt(3);
                for (String name : List.of(KEY, migration.pieceOf(field(i)))) {
                    byte[] key = name.getBytes(UTF_8);
                    switch (kind) {
                        case 0 ->
                            client.hset(key, field(i), Long.toString(number).getBytes(UTF_8));
                        case 1 -> client.hincrBy(key, field(i), number);
                        default -> client.hdel(key, field(i));
                    }
                }
                record.compute(
                        i,
                        (unused, old) -> kind == 2 ? null : (Long) (kind == 0 || old == null ? number : old + number));
                writes.incrementAndGet();
                Await.pause(Duration.ofNanos(500_000));
            }
        }
        return true;
    }

    long writes() {
        return writes.get();
    }

    /** Stops, and returns what the fields should hold. */
    Map<Integer, Long> finish() {
        close();
        return record;
    }

    @Override
    public void close() {
        stop.set(true);
        done.join();
    }
}
