package dev.rkshard.rdb.format;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.memory.StreamSizer;
import dev.rkshard.model.keys.KeyType;

/** Sizes a stream with its consumer groups, in any of the five versions of its encoding. */
record StreamReader(DumpInput in, DumpString string, MemoryModel model) {
    private static final int ID_BYTES = 16;
    private static final int TIME_BYTES = 8;

    DumpValue read(int version) {
        StreamSizer stream = new StreamSizer(model);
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
        }
        long entries = in.readNumber();
        if (entries < 0 || entries > listpackBytes) {
            throw in.damaged("a stream of " + listpackBytes + " bytes cannot hold " + Long.toUnsignedString(entries)
                    + " entries");
        }
        in.skipNumbers(version >= 2 ? 7 : 2);
        for (long groups = in.readCount(); groups > 0; groups--) {
            group(version, stream);
        }
        if (version >= 4) {
            producers(stream);
        }
        return DumpValue.modelled(KeyType.STREAM, entries, stream.valueBytes());
    }

    private void group(int version, StreamSizer stream) {
        stream.beginGroup(nameStart(string.open()));
        in.skipNumbers(version >= 2 ? 3 : 2);
        for (long pending = in.readCount(); pending > 0; pending--) {
            stream.addPending(in.readBigEndian(Long.BYTES), in.readBigEndian(Long.BYTES));
            in.skip(TIME_BYTES);
            in.skipNumbers(1);
        }
        for (long consumers = in.readCount(); consumers > 0; consumers--) {
            long nameLength = string.open();
            stream.beginConsumer(nameStart(nameLength), nameLength);
            in.skip(version >= 3 ? 2 * TIME_BYTES : TIME_BYTES);
            for (long held = in.readCount(); held > 0; held--) {
                stream.addHeld(in.readBigEndian(Long.BYTES), in.readBigEndian(Long.BYTES));
            }
        }
        if (version >= 5) {
            in.skip(in.readCount() * ID_BYTES);
        }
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
