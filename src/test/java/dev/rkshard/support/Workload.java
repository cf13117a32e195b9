package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Cancellation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.RedisInputStream;

/** Plays a list of commands over and over, for two minutes at most, and counts what it sent. */
public final class Workload implements AutoCloseable {
    public static final int FLAT_OUT = Integer.MAX_VALUE;

    private static final Duration LONGEST = Duration.ofMinutes(2);

    /** One command, as its words, for the server of that index. */
    public record Call(int server, List<?> words) {}

    private record Share(int server, ByteBuffer bytes, int replies) {}

    private final List<List<Share>> batches = new ArrayList<>();
    private final AtomicLong sent = new AtomicLong();
    private final Cancellation stop = new Cancellation();
    private final CompletableFuture<Long> run;

    /** The number of calls should be a multiple of the batch size. */
    public Workload(TestCluster cluster, List<Call> calls, int batchSize, int perSecond) {
        for (int from = 0; from < calls.size(); from += batchSize) {
            batches.add(calls.subList(from, Math.min(calls.size(), from + batchSize)).stream()
                    .collect(Collectors.groupingBy(Call::server))
                    .entrySet()
                    .stream()
                    .map(share -> new Share(
                            share.getKey(),
                            ByteBuffer.wrap(encode(share.getValue())),
                            share.getValue().size()))
                    .toList());
        }
        run = Await.inBackground(() -> play(cluster, perSecond));
        Await.until("the workload runs", () -> sent.get() > 0 || run.isDone());
    }

    /** Each command goes to the owner of its second word. */
    public static Workload of(TestCluster cluster, int count, int perSecond, IntFunction<List<?>> command) {
        return new Workload(
                cluster,
                IntStream.range(0, count)
                        .mapToObj(command)
                        .map(words -> new Call(cluster.indexOf(words.get(1).toString()), words))
                        .toList(),
                perSecond == FLAT_OUT ? 1000 : Math.max(1, perSecond / 200),
                perSecond);
    }

    public long sent() {
        return sent.get();
    }

    private static byte[] encode(List<Call> calls) {
        StringBuilder text = new StringBuilder();
        for (Call call : calls) {
            text.append('*').append(call.words().size()).append("\r\n");
            call.words().forEach(word -> text.append('$')
                    .append(word.toString().getBytes(UTF_8).length)
                    .append("\r\n")
                    .append(word)
                    .append("\r\n"));
        }
        return text.toString().getBytes(UTF_8);
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
    private long play(TestCluster cluster, int perSecond) {
        Map<Integer, Socket> sockets = new HashMap<>();
        Map<Integer, RedisInputStream> inputs = new HashMap<>();
        long start = System.nanoTime();
        try {
            try {
                for (int turn = 0;
                        System.nanoTime() - start < LONGEST.toNanos()
                                && stop.sleep(Duration.ofNanos(
                                        start + sent.get() * 1_000_000_000 / perSecond - System.nanoTime()));
                        turn++) {
                    List<Share> batch = batches.get(turn % batches.size());
                    for (Share share : batch) {
                        if (!sockets.containsKey(share.server())) {
                            Socket socket = new Socket(
                                    InetAddress.getLoopbackAddress(),
                                    cluster.server(share.server()).address().port());
                            socket.setTcpNoDelay(true);
                            socket.setSoTimeout(60_000);
                            sockets.put(share.server(), socket);
                            inputs.put(share.server(), new RedisInputStream(socket.getInputStream()));
                        }
                        sockets.get(share.server())
                                .getOutputStream()
                                .write(share.bytes().array());
                    }
                    for (Share share : batch) {
                        for (int i = 0; i < share.replies(); i++) {
                            Protocol.read(inputs.get(share.server()));
                        }
                        sent.addAndGet(share.replies());
                    }
                }
                return sent.get();
            } finally {
                for (Socket socket : sockets.values()) {
                    socket.close();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        stop.cancel();
        run.join();
    }
}
