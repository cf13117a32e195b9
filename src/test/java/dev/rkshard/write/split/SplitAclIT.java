package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.demo.LocalServer;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class SplitAclIT {
    @Test
    void theDocumentedRuleIsEnoughOnAStandaloneServerInAnyDatabase(@TempDir Path folder) throws IOException {
        Matcher rule =
                Pattern.compile("ACL SETUSER splitter ([^`]*)").matcher(Files.readString(Path.of("docs/split.md")));
        assertThat(rule.find()).isTrue();
        try (LocalServer server = LocalServer.start(TestCluster.program(), List.of());
                Jedis admin =
                        new Jedis(server.address().host(), server.address().port(), 60_000)) {
            admin.aclSetUser("splitter", rule.group(1).strip().split("\\s+", -1));
            admin.select(3);
            admin.hset("cart", Map.of("a", "1", "b", "2"));
            admin.zadd("recent", 1, "a");
            admin.sadd("gifts", "a");
            admin.expire("cart", 5000);
            Path plan = folder.resolve("plan.json");
            List<String> login = Run.words("--cluster", server.address(), "--user", "splitter", "--pass", "password");
            Run.of(
                            "plan",
                            "split",
                            "cart",
                            "--with",
                            "recent",
                            "--with",
                            "gifts",
                            "--db",
                            3,
                            "--no-scan",
                            "--output",
                            plan,
                            login)
                    .expect(0);

            String now = "retire --yes --quiet-for 0 --assume-unused";
            for (String step : List.of(
                    "begin --yes",
                    "copy --yes",
                    now,
                    "abort --yes",
                    "abort --yes",
                    "copy --yes",
                    "verify",
                    "retire --yes --quiet-for 100ms",
                    "purge --yes")) {
                Run.of("split", step.split(" ", -1), plan, login, "--settle", "1ms")
                        .expect(0);
            }

            assertThat(admin.keys("*")).hasSize(4).allMatch(key -> key.startsWith("{cart:"));
        }
    }
}
