package dev.rkshard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.cluster.Address;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** Forwards loopback connections to a real server, and can delay them or act at a known point of a scan. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener;
    private final Address target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong repliedBytes = new AtomicLong();
    private final AtomicReference<Runnable> action = new AtomicReference<>();
    private final CompletableFuture<Void> acted = new CompletableFuture<>();
    private final Set<String> errors = ConcurrentHashMap.newKeySet();
    private volatile long actAfterBytes;
    private volatile Duration delay = Duration.ZERO;

    public Relay(Address target) {
        this.target = target;
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spawn(this::accept);
    }

    public Address address() {
        return new Address("127.0.0.1", listener.getLocalPort());
    }

    /** The options that send rkshard through this relay. */
    public List<String> mapping() {
        return List.of("--map-address", target + "=" + address());
    }

    /** Holds the server's replies back, once this many bytes of them have passed, until the action has run. */
    public Relay after(long bytes, Runnable what) {
        actAfterBytes = bytes;
        action.set(what);
        return this;
    }

    /** Fails if the action has not run, or has thrown. */
    public void assertActed() {
        acted.orTimeout(60, TimeUnit.SECONDS).join();
    }

    /** Whether a reply that begins with this error, such as BUSY, has gone to the client. */
    public boolean passedOn(String error) {
        return errors.contains(error);
    }

    /** Adds this to each round trip. */
    public Relay delay(Duration time) {
        delay = time;
        return this;
    }

    public void dropConnections() {
        for (Socket socket : List.copyOf(sockets)) {
            sockets.remove(socket);
            closeQuietly(socket);
        }
    }

    private void accept() {
        while (!listener.isClosed()) {
            Socket client = null;
            try {
                client = listener.accept();
                Socket accepted = client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target.port());
                for (Socket socket : List.of(accepted, server)) {
                    socket.setTcpNoDelay(true);
                    sockets.add(socket);
                }
                spawn(() -> pump(accepted, server, false));
                spawn(() -> pump(server, accepted, true));
            } catch (IOException e) {
                closeQuietly(client);
            }
        }
    }

    private void pump(Socket from, Socket to, boolean replies) {
        byte[] buffer = new byte[256 * 1024];
        try (from;
                to) {
            for (int count = from.getInputStream().read(buffer);
                    count > 0;
                    count = from.getInputStream().read(buffer)) {
                if (replies && repliedBytes.addAndGet(count) >= actAfterBytes) {
                    act();
                } else if (!replies && !delay.isZero()) {
                    count += lateArrivals(from.getInputStream(), buffer, count);
                }
                to.getOutputStream().write(buffer, 0, count);
                if (replies && buffer[0] == '-') {
                    errors.add(new String(buffer, 1, Math.min(count - 1, 32), UTF_8).split(" ", -1)[0]);
                }
            }
        } catch (IOException e) {
            // Either side has gone, and now both are closed.
        }
    }

    /** Waits out the delay. What came meanwhile is part of the same pipeline, and is not delayed again. */
    private int lateArrivals(InputStream in, byte[] buffer, int filled) throws IOException {
        Await.pause(delay);
        return in.available() > 0 && filled < buffer.length ? in.read(buffer, filled, buffer.length - filled) : 0;
    }

    private void act() {
        Runnable due = action.getAndSet(null);
        if (due != null) {
            try {
                due.run();
                acted.complete(null);
            } catch (RuntimeException | AssertionError e) {
                acted.completeExceptionally(e);
            }
        }
    }

    private static void spawn(Runnable work) {
        Thread thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(java.io.Closeable socket) {
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            // It is gone either way.
        }
    }

    @Override
    public void close() {
        closeQuietly(listener);
        dropConnections();
    }
}
