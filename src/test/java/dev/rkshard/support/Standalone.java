package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.demo.LocalServer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** A real standalone server for one test. */
public final class Standalone implements AutoCloseable {
    private final LocalServer server;
    private final Jedis client;

    public Standalone(String... options) {
        this(TestCluster.program(), options);
    }

    public Standalone(Path program, String... options) {
        server = LocalServer.start(program, List.of(options));
        client = connect();
    }

    public Jedis client() {
        return client;
    }

    public Jedis connect() {
        return new Jedis("127.0.0.1", server.address().port(), 60_000);
    }

    public LocalServer server() {
        return server;
    }

    public String address() {
        return server.address().toString();
    }

    /** Pipelines one command, given as its words, for each index from 0. */
    public void load(int count, IntFunction<List<?>> command) {
        Pipeline pipeline = client.pipelined();
        for (int i = 0; i < count; i++) {
            byte[][] words = command.apply(i).stream()
                    .map(word -> word instanceof byte[] bytes
                            ? bytes
                            : word.toString().getBytes(UTF_8))
                    .toArray(byte[][]::new);
            pipeline.sendCommand(() -> words[0], Arrays.copyOfRange(words, 1, words.length));
            if (i % 5000 == 4999 || i == count - 1) {
                assertThat(pipeline.syncAndReturnAll()).noneMatch(Exception.class::isInstance);
            }
        }
    }

    /** As {@link TestCluster#scan}. */
    public Run scan(Object... options) {
        return TestCluster.scanFrom(address(), options);
    }

    @Override
    public void close() {
        server.close();
        client.getConnection().setBroken();
    }
}
