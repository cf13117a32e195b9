package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Cancellation;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Transaction;

/** A named client that does something over and over, for two minutes at most. */
public final class Caller implements AutoCloseable {
    private static final Duration LONGEST = Duration.ofMinutes(2);

    private final Cancellation stop = new Cancellation();
    private final AtomicLong turns = new AtomicLong();
    private final CompletableFuture<Long> run;

    public Caller(Supplier<Jedis> connect, String name, Duration pause, Consumer<Jedis> step) {
        run = Await.inBackground(() -> {
            long start = System.nanoTime();
            try (Jedis client = connect.get()) {
                client.clientSetname(name);
                while (System.nanoTime() - start < LONGEST.toNanos() && stop.sleep(pause)) {
                    step.accept(client);
                    turns.incrementAndGet();
                }
            }
            return turns.get();
        });
        Await.until(name + " runs", () -> turns.get() > 0 || run.isDone());
    }

    /** Sends one command to that server in pipelines of so many, whatever the replies. */
    public static Caller of(TestCluster cluster, int server, String name, int times, Duration pause, Object... words) {
        byte[][] bytes = Arrays.stream(words)
                .map(word -> word.toString().getBytes(UTF_8))
                .toArray(byte[][]::new);
        return new Caller(() -> cluster.connect(server), name, pause, client -> {
            try (Pipeline pipeline = client.pipelined()) {
                for (int i = 0; i < times; i++) {
                    pipeline.sendCommand(() -> bytes[0], Arrays.copyOfRange(bytes, 1, bytes.length));
                }
            }
        });
    }

    /** A job that a client runs on the first server. It has run twice by the time that this returns. */
    public static Caller repeating(TestCluster cluster, int pauseMillis, Consumer<Jedis> step) {
        Caller job = new Caller(() -> cluster.connect(0), "job", Duration.ofMillis(pauseMillis), step);
        Await.until("the job has run twice", () -> job.turns.get() >= 2 || job.run.isDone());
        return job;
    }

    public static void transaction(Jedis client, int writes, String value) {
        try (Transaction transaction = client.multi()) {
            for (int i = 0; i < writes; i++) {
                transaction.set("{batch}" + i, value);
            }
            transaction.exec();
        }
    }

    @Override
    public void close() {
        stop.cancel();
        run.join();
    }
}
