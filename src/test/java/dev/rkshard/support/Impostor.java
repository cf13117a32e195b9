package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.model.cluster.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.RedisInputStream;

/**
 * Stands before real servers, taking them in turn as a balancer does, and answers chosen commands as another product
 * would. Those answers do not wait their turn in a pipeline.
 */
public final class Impostor implements AutoCloseable {
    private final ServerSocket listener;
    private final List<Address> servers;
    private final Map<String, Supplier<String>> answers = new ConcurrentHashMap<>();

    public Impostor(Address... servers) {
        this.servers = List.of(servers);
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(this::accept);
    }

    public Address address() {
        return new Address("127.0.0.1", listener.getLocalPort());
    }

    /** Answers in RESP whatever begins with these one or two lower-case words. */
    public Impostor answer(String words, String reply) {
        answers.put(words, () -> reply);
        return this;
    }

    /** Answers any INFO with all of the first server's, edited. */
    public Impostor info(UnaryOperator<String> edit) {
        Jedis client = new Jedis(servers.get(0).host(), servers.get(0).port(), 60_000);
        answers.put("info", () -> {
            synchronized (client) {
                return bulk(edit.apply(client.info("all")));
            }
        });
        return this;
    }

    public static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }

    public static String array(List<String> encoded) {
        return "*" + encoded.size() + "\r\n" + String.join("", encoded);
    }

    private void accept() throws IOException {
        for (int turn = 0; !listener.isClosed(); turn++) {
            Socket client = listener.accept();
            Socket server = new Socket(
                    InetAddress.getLoopbackAddress(),
                    servers.get(turn % servers.size()).port());
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            inBackground(() -> {
                try (client;
                        server) {
                    server.getInputStream().transferTo(client.getOutputStream());
                }
            });
            inBackground(() -> {
                try (client;
                        server) {
                    serve(client, server);
                }
            });
        }
    }

    private void serve(Socket client, Socket server) throws IOException {
        RedisInputStream in = new RedisInputStream(client.getInputStream());
        while (!client.isClosed()) {
            List<String> words = ((List<?>) Protocol.read(in))
                    .stream().map(word -> new String((byte[]) word, ISO_8859_1)).toList();
            String start =
                    words.stream().limit(2).collect(Collectors.joining(" ")).toLowerCase(Locale.ROOT);
            Supplier<String> answer = answers.getOrDefault(start, answers.get(start.split(" ", -1)[0]));
            String bytes = answer != null
                    ? answer.get()
                    : array(words.stream().map(Impostor::bulk).toList());
            (answer != null ? client : server).getOutputStream().write(bytes.getBytes(ISO_8859_1));
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException | JedisConnectionException e) {
                // Either side has gone.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
