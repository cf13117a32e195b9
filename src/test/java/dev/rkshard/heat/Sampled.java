package dev.rkshard.heat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rkshard.support.Nodes;
import dev.rkshard.support.ReportSchema;
import dev.rkshard.support.TestCluster;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.Jedis;

/** A scan with default traffic sampling, and what a server saw of it. */
final class Sampled {
    private Sampled() {}

    static JsonNode scan(Object seed, Object... options) {
        return ReportSchema.check(
                TestCluster.scanFrom(seed.toString(), "--heat", "auto", "--heat-window", "1s", options)
                        .expect(0)
                        .json());
    }

    static String monitorNotes(JsonNode report) {
        return Nodes.where(report.at("/heat/sources"), "source", "monitor").toString();
    }

    static long calls(Jedis node, String command) {
        Matcher calls = Pattern.compile("cmdstat_" + Pattern.quote(command) + ":calls=(\\d+)")
                .matcher(node.info("commandstats"));
        return calls.find() ? Long.parseLong(calls.group(1)) : 0;
    }

    static boolean isMonitored(Jedis node) {
        return node.clientList().lines().anyMatch(client -> client.matches(".* flags=\\w*O.*"));
    }
}
