package dev.rkshard.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.StreamSupport;
import redis.clients.jedis.Jedis;

/** Look-ups in JSON output and INFO. */
public final class Nodes {
    private Nodes() {}

    public static List<JsonNode> list(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false).toList();
    }

    public static List<JsonNode> where(JsonNode array, String field, Object value) {
        return list(array).stream()
                .filter(item -> item.path(field).asText().equals(value.toString()))
                .toList();
    }

    public static JsonNode one(JsonNode array, String field, Object value) {
        List<JsonNode> found = where(array, field, value);
        assertThat(found)
                .as(
                        "items with %s = %s among %s",
                        field, value, texts(array, field).stream().limit(40).toList())
                .hasSize(1);
        return found.get(0);
    }

    /** Each of a plan's masters holds, in a later report, about what the plan said it would. */
    public static void assertBytesAsForecast(JsonNode report, JsonNode masters) {
        for (JsonNode master : masters) {
            JsonNode shard =
                    one(report.get("shards"), "shard", master.get("shard").asText());
            assertThat(shard.get("bytes").asDouble())
                    .isCloseTo(master.get("bytesAfter").asDouble(), withinPercentage(10));
        }
    }

    /** A figure from a server's INFO. */
    public static long info(Jedis server, String field) {
        return server.info()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.substring(field.length() + 1)))
                .findFirst()
                .orElseThrow();
    }

    /** What a stream really takes, for which MEMORY USAGE is no truth. */
    public static long bytesOfACopy(Jedis server, String key) {
        String copy = "{" + key + "}:copy";
        // The first use of a command takes memory of its own.
        server.copy(copy, key, false);
        info(server, "used_memory");
        long before = info(server, "used_memory");
        server.copy(key, copy, false);
        long bytes = info(server, "used_memory") - before;
        server.del(copy);
        return bytes;
    }

    public static List<String> texts(JsonNode array, String field) {
        return list(array).stream().map(item -> item.path(field).asText()).toList();
    }
}
