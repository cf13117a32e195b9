package dev.rkshard.report.csv;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds every key of a scan on disk, because a shard's keys count only once it is clear that it is not read again. */
final class KeySpool implements KeyListener, AutoCloseable {
    /** Takes the keys back. */
    interface Visitor {
        void visit(String shard, KeySample sample) throws IOException;
    }

    private static final int BUFFER_BYTES = 1 << 16;
    private static final long NULL = Long.MIN_VALUE;

    private final FileChannel file;
    private final DataOutputStream out;
    /** The number of the pass over each shard that still counts. */
    private final Map<String, Integer> passes = new HashMap<>();

    private int nextPass;
    private long keys;
    private @Nullable IOException failure;

    KeySpool(Path folder) throws IOException {
        // On POSIX this unlinks the file at once, so not even a killed scan leaves names behind.
        file = FileChannel.open(
                Files.createTempFile(folder, ".rkshard-", ".tmp"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    }

    @Override
    public synchronized void key(String shard, KeySample sample) {
        if (failure != null) {
            return;
        }
        KeySize size = sample.size();
        try {
            out.writeInt(passes.computeIfAbsent(shard, unused -> nextPass++));
            out.writeInt(sample.key().length());
            out.write(sample.key().bytes());
            out.writeInt(sample.db());
            out.writeShort(sample.slot());
            out.writeUTF(size.type() == null ? "" : size.type().name());
            out.writeLong(requireNonNullElse(size.bytes(), NULL));
            out.writeBoolean(size.exact());
            out.writeLong(requireNonNullElse(size.elements(), NULL));
            out.writeLong(requireNonNullElse(size.ttlMillis(), NULL));
            keys++;
        } catch (IOException e) {
            // A full disk should cost the list, and not the report too.
            failure = e;
        }
    }

    @Override
    public synchronized void discard(String shard) {
        passes.remove(shard);
    }

    /** Visits the keys that count, in the order in which they came. */
    synchronized void replay(Visitor visitor) throws IOException {
        if (failure != null) {
            throw failure;
        }
        out.flush();
        Map<Integer, String> shards =
                passes.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
        DataInputStream in =
                new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
        for (long i = 0; i < keys; i++) {
            String shard = shards.get(in.readInt());
            KeySample sample = read(in);
            if (shard != null) {
                visitor.visit(shard, sample);
            }
        }
    }

    private static KeySample read(DataInputStream in) throws IOException {
        KeyName key = KeyName.of(in.readNBytes(in.readInt()));
        int db = in.readInt();
        int slot = in.readShort();
        String type = in.readUTF();
        KeySize size = new KeySize(
                type.isEmpty() ? null : new KeyType(type),
                readNumber(in),
                in.readBoolean(),
                readNumber(in),
                readNumber(in));
        return new KeySample(key, db, slot, size, KeySample.UNKNOWN, KeySample.UNKNOWN);
    }

    private static @Nullable Long readNumber(DataInputStream in) throws IOException {
        long number = in.readLong();
        return number == NULL ? null : number;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
