package dev.rkshard.heat;

import dev.rkshard.support.Await;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Transaction;

/** A job that a client runs on the first node again and again. It has run twice by the time that it is made. */
final class Repeated implements AutoCloseable {
    private final CompletableFuture<Integer> job;
    private volatile boolean closed;

    Repeated(TestCluster cluster, int pauseMillis, Consumer<Jedis> step) {
        AtomicInteger runs = new AtomicInteger();
        job = Await.inBackground(() -> {
            try (Jedis client = cluster.connect(0)) {
                while (!closed) {
                    step.accept(client);
                    runs.incrementAndGet();
                    Await.pause(Duration.ofMillis(pauseMillis));
                }
            }
            return runs.get();
        });
        Await.until("the job has run twice", () -> runs.get() >= 2 || job.isDone());
    }

    static void transaction(Jedis client, int writes, String value) {
        try (Transaction transaction = client.multi()) {
            for (int i = 0; i < writes; i++) {
                transaction.set("{batch}" + i, value);
            }
            transaction.exec();
        }
    }

    @Override
    public void close() {
        closed = true;
        job.join();
    }
}
