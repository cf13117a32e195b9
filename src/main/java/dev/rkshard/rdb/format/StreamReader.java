package dev.rkshard.rdb.format;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.memory.StreamBytes;
import dev.rkshard.memory.StreamSizer;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.StreamGroup;
import dev.rkshard.model.keys.StreamGroups;
import org.jspecify.annotations.Nullable;

/**
 * Sizes a stream and sums up its consumer groups, in any of the five versions of its encoding.
 *
 * @param now when the dump was made; {@link Long#MIN_VALUE} if it does not say
 */
record StreamReader(DumpInput in, DumpString string, MemoryModel model, long now) {
    private static final int ID_BYTES = 16;
    private static final int TIME_BYTES = 8;

    DumpValue read(int version) {
        StreamSizer stream = new StreamSizer(model);
        StreamPositions positions = new StreamPositions();
        long listpackBytes = 0;
        for (long nodes = in.readCount(); nodes > 0; nodes--) {
            if (string.open() != ID_BYTES) {
                throw in.damaged("a stream's id is not " + ID_BYTES + " bytes long");
            }
            long millis = string.readBigEndian(Long.BYTES);
            long sequence = string.readBigEndian(Long.BYTES);
            string.close();
            long length = string.skip();
            listpackBytes += length;
            stream.addNode(millis, sequence, length);
            positions.addNode(new StreamPositions.Id(millis, sequence));
        }
        long entries = in.readNumber();
        if (entries < 0 || entries > listpackBytes) {
            throw in.damaged("a stream of " + listpackBytes + " bytes cannot hold " + Long.toUnsignedString(entries)
                    + " entries");
        }
        StreamPositions.Id last = readId();
        in.skipNumbers(version >= 2 ? 4 : 0);
        long added = version >= 2 ? in.readNumber() : -1;
        StreamGroups.Sum sum = new StreamGroups.Sum(entries, null);
        for (long groups = in.readCount(); groups > 0; groups--) {
            byte[] name = nameStart(string.open());
            StreamPositions.Id delivered = readId();
            long read = version >= 2 ? in.readNumber() : -1;
            long unread = last.isAfter(delivered)
                    ? positions.entriesAfter(delivered, entries, read < 0 ? -1 : added - read)
                    : 0;
            // The count of an older replica stands still, and then the two do not add up.
            sum.add(group(version, stream, name, read >= 0 && read + unread == added ? read : null, unread));
        }
        if (version >= 4) {
            producers(stream);
        }
        StreamBytes bytes = stream.valueBytes();
        return new DumpValue(KeyType.STREAM, entries, bytes.all(), DumpValue.Kind.MODELLED, sum.finish(bytes.groups()));
    }

    private StreamPositions.Id readId() {
        return new StreamPositions.Id(in.readNumber(), in.readNumber());
    }

    private StreamGroup group(int version, StreamSizer stream, byte[] name, @Nullable Long read, long unread) {
        stream.beginGroup(name);
        long pending = in.readCount();
        long stale = 0;
        for (long i = 0; i < pending; i++) {
            stream.addPending(in.readBigEndian(Long.BYTES), in.readBigEndian(Long.BYTES));
            stale += readAge() >= StreamGroup.STALE.toMillis() ? 1 : 0;
            in.skipNumbers(1);
        }
        long consumers = in.readCount();
        long idle = 0;
        long leastAge = Long.MAX_VALUE;
        long mostHeld = 0;
        Label top = null;
        for (long i = 0; i < consumers; i++) {
            long nameLength = string.open();
            byte[] consumer = nameStart(nameLength);
            stream.beginConsumer(consumer, nameLength);
            long age = readAge();
            idle += age >= StreamGroup.IDLE.toMillis() ? 1 : 0;
            leastAge = Math.min(leastAge, age);
            in.skip(version >= 3 ? TIME_BYTES : 0);
            long held = in.readCount();
            if (held > mostHeld) {
                mostHeld = held;
                top = new Label(KeyName.of(consumer));
            }
            for (; held > 0; held--) {
                stream.addHeld(in.readBigEndian(Long.BYTES), in.readBigEndian(Long.BYTES));
            }
        }
        if (version >= 5) {
            in.skip(in.readCount() * ID_BYTES);
        }
        boolean timed = now != Long.MIN_VALUE;
        return new StreamGroup(
                new Label(KeyName.of(name)),
                pending,
                timed ? stale : null,
                read,
                unread,
                consumers,
                timed ? idle : null,
                timed && consumers > 0 ? leastAge / 1000 : null,
                top);
    }

    /** Reads a time, and gives the milliseconds from it to the dump. */
    private long readAge() {
        return Math.max(0, now - in.readLittleEndian(TIME_BYTES));
    }

    /** Closes the open string. */
    private byte[] nameStart(long length) {
        byte[] start = string.readName(Math.min(length, StreamSizer.LONGEST_NAME));
        string.close();
        return start;
    }

    /** The ids by which a stream recognizes a repeated XADD. */
    private void producers(StreamSizer stream) {
        in.skipNumbers(2);
        for (long producers = in.readCount(); producers > 0; producers--) {
            string.skip();
            stream.addProducer();
            for (long ids = in.readCount(); ids > 0; ids--) {
                stream.addProducedId(string.skip());
                in.skipNumbers(2);
            }
        }
        in.skipNumbers(2);
    }
}
