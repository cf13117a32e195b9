package dev.rkshard.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.keys.KeyName;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * A pipelined RESP2 connection to one node, on Jedis's protocol streams. Commands wait in memory until the next read, so
 * the server starts on a batch only when its pacer allows. It follows no redirects and is not thread-safe. After a
 * {@link NodeFailure} from the network it is closed.
 */
public final class NodeConnection implements AutoCloseable {
    private static final int BUFFER_BYTES = 16 * 1024;
    private static final int KEPT_BATCH_BYTES = 512 * 1024;

    /** A batch that gives its memory back after an unusually large one. */
    private static final class Batch extends ByteArrayOutputStream {
        void clear() {
            reset();
            if (buf.length > KEPT_BATCH_BYTES) {
                buf = new byte[BUFFER_BYTES];
            }
        }
    }

    /** Chooses the strings of a list that are brought over. */
    public interface Keep {
        boolean test(int index, int length);
    }

    private final Address address;
    private final Wire wire;
    private final Connector connector;
    private final Batch batch = new Batch();
    private final RedisOutputStream out = new RedisOutputStream(batch, BUFFER_BYTES);
    private final RedisInputStream in;
    private final Map<RedisCommand, byte[]> encodedNames = new HashMap<>();
    private boolean unsent;
    private boolean everAnswered;
    private boolean asking;
    private long sentCommands;

    NodeConnection(Address address, Wire wire, Connector connector) throws IOException {
        this.address = address;
        this.wire = wire;
        this.connector = connector;
        this.in = new RedisInputStream(wire.input(), BUFFER_BYTES);
    }

    /** The address that the node announces, or the seed. */
    public Address address() {
        return address;
    }

    /** While on, each command is preceded by ASKING, whose reply is dropped. Switch it only with no replies due. */
    public void setAsking(boolean on) {
        asking = on;
    }

    /**
     * Switches CLIENT NO-TOUCH on only where it cannot crash the server, and returns whether it is on. A migration can begin
     * at any time, so this goes by version rather than by trying.
     */
    public boolean switchOnNoTouch(ServerInfo info, boolean writes) {
        boolean safe = info.has(ServerFacts.NO_TOUCH_IS_SAFE)
                || (!writes && info.text("cluster_enabled").equals("0"));
        return safe && !call(ReadCommand.CLIENT_NO_TOUCH, "ON").isError();
    }

    /** Queues a command. An argument is a byte array, a {@link KeyName}, or anything whose text is meant. */
    public void send(RedisCommand command, Object... arguments) {
        try {
            if (asking) {
                encode(ReadCommand.ASKING);
            }
            encode(command, arguments);
            unsent = true;
        } catch (IOException e) {
            throw broken(e);
        }
    }

    /** Like {@link #send(RedisCommand, Object...)}, for the command that a scan sends millions of times. */
    public void send(KeyCommand command, KeyName key) {
        try {
            if (asking) {
                encode(ReadCommand.ASKING);
            }
            out.write(command.beforeKey);
            out.writeIntCrLf(key.length());
            out.write(key.bytes());
            out.write(command.afterKey);
            sentCommands++;
            unsent = true;
        } catch (IOException e) {
            throw broken(e);
        }
    }

    private void encode(RedisCommand command, Object... arguments) throws IOException {
        sentCommands++;
        out.write(Protocol.ASTERISK_BYTE);
        out.writeIntCrLf(command.words().size() + arguments.length);
        out.write(encodedNames.computeIfAbsent(
                command, name -> KeyCommand.bulkStrings(name.words()).getBytes(UTF_8)));
        for (Object argument : arguments) {
            byte[] bytes = argument instanceof byte[] raw
                    ? raw
                    : argument instanceof KeyName key
                            ? key.bytes()
                            : argument.toString().getBytes(UTF_8);
            out.write(Protocol.DOLLAR_BYTE);
            out.writeIntCrLf(bytes.length);
            out.write(bytes);
            out.writeCrLf();
        }
    }

    /** Those that are queued too. */
    public long sentCommands() {
        return sentCommands;
    }

    /** Writes what is queued, in one write. Reading does so too. */
    public void flush() {
        try {
            if (unsent) {
                unsent = false;
                out.flush();
                wire.write(batch);
                batch.clear();
            }
        } catch (IOException e) {
            throw broken(e);
        }
    }

    public Reply read() {
        return read(null);
    }

    /**
     * Reads a reply. In its innermost lists, a string that {@code keep} rejects is skipped on the wire and comes
     * back as its length, so that measuring a value takes no memory.
     */
    public Reply read(@Nullable Keep keep) {
        flush();
        try {
            if (asking) {
                readOne(null);
            }
            Reply reply = readOne(keep);
            everAnswered = true;
            return reply;
        } catch (JedisConnectionException | IOException e) {
            throw broken(e);
        }
    }

    private Reply readOne(@Nullable Keep keep) throws IOException {
        if (in.peek(Protocol.COLON_BYTE)) {
            in.readByte();
            return new Reply(in.readLongCrLf(), null);
        }
        if (in.peek(Protocol.MINUS_BYTE)) {
            in.readByte();
            return Reply.ofError(new String(in.readLineBytes(), UTF_8));
        }
        return Reply.of(keep != null && in.peek(Protocol.ASTERISK_BYTE) ? readSkipping(keep) : Protocol.read(in));
    }

    private List<Object> readSkipping(Keep keep) throws IOException {
        in.readByte();
        int count = in.readIntCrLf();
        List<Object> items = new ArrayList<>();
        boolean innermost = true;
        for (int i = 0; i < count; i++) {
            if (in.peek(Protocol.ASTERISK_BYTE)) {
                items.add(readSkipping(keep));
                innermost = false;
            } else if (in.peek(Protocol.DOLLAR_BYTE)) {
                in.readByte();
                int length = in.readIntCrLf();
                items.add(readOrSkipString(length, innermost && !keep.test(i, length), i == 0 && count == 2));
            } else {
                items.add(Protocol.read(in));
            }
        }
        return items;
    }

    /** A short string that opens a pair may be a cursor or a stream id, which shows only from the list after it. */
    private Object readOrSkipString(int length, boolean skip, boolean opensPair) throws IOException {
        if (length < 0) {
            return 0L;
        }
        if (skip && !(opensPair && length <= 64)) {
            discard(length + 2L);
            return (long) length;
        }
        byte[] text = new byte[length];
        in.readNBytes(text, 0, length);
        in.readByte();
        in.readByte();
        return skip && !in.peek(Protocol.ASTERISK_BYTE) ? (Object) (long) length : text;
    }

    private void discard(long count) throws IOException {
        byte[] scratch = new byte[(int) Math.min(count, BUFFER_BYTES)];
        for (long left = count; left > 0; ) {
            left -= in.read(scratch, 0, (int) Math.min(left, scratch.length));
        }
    }

    public List<Reply> read(int count) {
        List<Reply> replies = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            replies.add(read());
        }
        return replies;
    }

    /** One round trip. An error comes back as a reply. */
    public Reply call(RedisCommand command, Object... arguments) {
        send(command, arguments);
        return read();
    }

    /** One round trip that fails on an error. */
    public Reply require(RedisCommand command, Object... arguments) {
        return checked(command, call(command, arguments));
    }

    /** Fails on an error. */
    public Reply checked(RedisCommand command, Reply reply) {
        if (reply.isError()) {
            throw NodeFailure.refusal(address, command, reply);
        }
        return reply;
    }

    /** Fails on an error in a reply about this key; on a redirect, in a way that may pass. */
    public Reply checked(KeyName key, RedisCommand command, Reply reply) {
        if (reply.isRedirect()) {
            throw NodeFailure.passing(key.abbreviated() + " left " + address + " while it was being read.");
        }
        return checked(command, reply);
    }

    /** Reads bytes as they come, for MONITOR. Returns -1 once the connection has ended, and 0 if nothing came in time. */
    public int readRaw(byte[] buffer, Duration patience) {
        flush();
        try {
            wire.setReadTimeout(patience);
            return in.read(buffer, 0, buffer.length);
        } catch (JedisConnectionException | IOException e) {
            return e.getCause() instanceof SocketTimeoutException ? 0 : -1;
        }
    }

    private Failure broken(Exception cause) {
        close();
        return connector.cancellation.isCancelled()
                ? Failure.interrupted()
                : ConnectionErrors.whileTalking(address, everAnswered, connector.settings, cause);
    }

    public boolean isClosed() {
        return wire.isClosed();
    }

    @Override
    public void close() {
        wire.close();
    }
}
