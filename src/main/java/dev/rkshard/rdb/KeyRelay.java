package dev.rkshard.rdb;

import dev.rkshard.base.Parallel;
import dev.rkshard.model.survey.KeySample;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Hands keys on in batches and in order, perhaps to a second thread, so that a dump is parsed and tallied at once. */
final class KeyRelay {
    private static final int BATCH_BYTES = 256 * 1024;
    private static final int MOST_WAITING_BYTES = 4 * BATCH_BYTES;
    /** Roughly what a sample takes beside its name. */
    private static final int SAMPLE_BYTES = 192;

    private record Batch(CompletableFuture<Void> done, int bytes) {}

    private final Consumer<KeySample> consumer;
    private final Executor executor;
    private final Deque<Batch> waiting = new ArrayDeque<>();
    private int waitingBytes;
    private List<KeySample> keys = new ArrayList<>();
    private int keyBytes;

    KeyRelay(Consumer<KeySample> consumer, Executor executor) {
        this.consumer = consumer;
        this.executor = executor;
    }

    /** Throws what the consumer threw for an earlier key, after which it gets no more. */
    void add(KeySample key) {
        keys.add(key);
        keyBytes += SAMPLE_BYTES + key.key().length();
        if (keyBytes >= BATCH_BYTES) {
            send(MOST_WAITING_BYTES);
        }
    }

    private void send(int mayWait) {
        List<KeySample> batch = keys;
        CompletableFuture<Void> before =
                waiting.isEmpty() ? CompletableFuture.completedFuture(null) : waiting.getLast().done;
        waiting.add(new Batch(before.thenRunAsync(() -> batch.forEach(consumer), executor), keyBytes));
        waitingBytes += keyBytes;
        keys = new ArrayList<>(batch.size());
        keyBytes = 0;
        while (waitingBytes > mayWait) {
            Parallel.join(waiting.getFirst().done);
            waitingBytes -= waiting.removeFirst().bytes;
        }
    }

    /** Waits until the consumer has had every key. */
    void finish() {
        send(0);
    }
}
