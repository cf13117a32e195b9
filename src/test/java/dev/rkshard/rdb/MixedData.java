package dev.rkshard.rdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Keys of every type and encoding, with names and values of many lengths. The big ones start with "big:". */
final class MixedData {
    private final Random random = new Random(6);
    private final Pipeline pipeline;
    private int unanswered;

    private MixedData(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    static void load(Jedis server, int smallKeys, int bigElements) {
        boolean fieldTtls = !server.commandInfo("hexpire").values().stream().allMatch(Objects::isNull);
        try (Pipeline pipeline = server.pipelined()) {
            MixedData data = new MixedData(pipeline);
            IntStream.range(0, smallKeys).forEach(i -> data.small(i, fieldTtls));
            data.big(bigElements, fieldTtls);
            data.crowdedStream(bigElements);
            data.sync();
        }
    }

    private void small(int index, boolean fieldTtls) {
        String key = "small:" + index + ":" + text(0, index % 50 == 0 ? 200 : 30);
        int elements = 1 + random.nextInt(12);
        int longest = index % 7 == 0 ? 100 : 20;
        for (int i = 0; i < elements; i++) {
            switch (index % 11) {
                case 0, 1 -> send("SET", key, text(0, 150));
                case 2 -> send("SET", key, random.nextLong() >> random.nextInt(64));
                case 3 -> send("SET", key, "abc".repeat(random.nextInt(200)));
                case 4, 5 -> send("HSET", key, "f" + i, i % 2 == 0 ? text(1, longest) : random.nextInt(100_000));
                case 6 -> send("SADD", key, text(1, longest));
                case 7 -> send("SADD", key, random.nextLong() >> random.nextInt(64));
                case 8 -> send("ZADD", key, random.nextInt(1000) / 4.0, text(1, longest));
                case 9 -> send("RPUSH", key, text(1, longest));
                default -> send("XADD", key, "*", "event", text(1, longest));
            }
        }
        if (fieldTtls && index % 44 == 4) {
            send("HEXPIRE", key, 90_000, "FIELDS", 1, "f0");
        }
        if (index % 3 == 0) {
            send("EXPIRE", key, 100_000 + index);
        }
    }

    private void big(int elements, boolean fieldTtls) {
        send("SET", "big:string", text(elements * 20, elements * 20));
        send("SET", "big:zeros", "0".repeat(elements * 20));
        for (int i = 0; i < elements; i++) {
            String id = (1_790_000_000_000L + 37L * (i / 3)) + "-" + i % 3;
            send("HSET", "big:hash", "field:" + i, text(0, i % 100 == 0 ? 3000 : 160));
            send("HSET", "big:counters", i, i * 31);
            send("SADD", "big:set", i + text(1, 60));
            send("SADD", "big:numbers", i * 7919L);
            send("ZADD", "big:zset", random.nextDouble(), i + text(1, 80));
            send("ZADD", "big:ranking", i % 1000, "p:" + i);
            send("RPUSH", "big:list", text(1, i % 500 == 0 ? 20_000 : 100));
            send("RPUSH", "big:queue", i);
            send("XADD", "big:stream", id, "event", text(5, 60));
            send("XADD", "big:pending", id, "n", i);
            if (fieldTtls) {
                send("HSET", "big:expiring", "field:" + i, text(0, 100));
                send(
                        "HEXPIRE",
                        "big:expiring",
                        90_000 + (i % 4 == 0 ? i * 20 : i / 10),
                        "FIELDS",
                        1,
                        "field:" + i / 2 * 2);
            }
        }
        send("XGROUP", "CREATE", "big:pending", "workers", 0);
        for (int i = 0; i < 30; i++) {
            send(
                    "XREADGROUP",
                    "GROUP",
                    "workers",
                    "worker-" + i % 3,
                    "COUNT",
                    1 + elements / 40,
                    "STREAMS",
                    "big:pending",
                    ">");
        }
    }

    /** Two groups that wait for the same entries, and consumers with counted and with random names. */
    private void crowdedStream(int elements) {
        for (int i = 0; i < elements / 4; i++) {
            send("XADD", "big:consumers", "*", "n", i);
        }
        for (String group : List.of("billing", "mail")) {
            send("XGROUP", "CREATE", "big:consumers", group, 0);
            for (int i = 0; i < elements / 6; i++) {
                String consumer = group.equals("mail") ? "worker-" + i : text(36, 36);
                send("XREADGROUP", "GROUP", group, consumer, "COUNT", 1, "STREAMS", "big:consumers", ">");
            }
        }
    }

    private String text(int shortest, int longest) {
        char[] letters = new char[shortest + random.nextInt(longest - shortest + 1)];
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (char) ('a' + random.nextInt(26));
        }
        return new String(letters);
    }

    private void send(String command, Object... arguments) {
        pipeline.sendCommand(
                () -> command.getBytes(UTF_8),
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
        if (++unanswered == 5000) {
            sync();
        }
    }

    private void sync() {
        assertThat(pipeline.syncAndReturnAll()).noneMatch(Exception.class::isInstance);
        unanswered = 0;
    }
}
