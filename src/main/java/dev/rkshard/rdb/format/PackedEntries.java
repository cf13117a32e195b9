package dev.rkshard.rdb.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rkshard.memory.Integers;
import dev.rkshard.memory.Listpacks;

/** Counts or walks the entries of a compact collection, which is one string in a dump. */
final class PackedEntries {
    /** The encodings. */
    enum Format {
        LISTPACK,
        ZIPLIST,
        INTSET,
        ZIPMAP
    }

    private static final int END = 0xff;
    private static final int UNCOUNTED = 0xffff;

    private final DumpString string;
    private Format format = Format.LISTPACK;
    /** From the header, or -1 where the entries were too many for it. */
    private long count;

    private int intsetWidth;
    private long entriesRead;

    private long length;
    private long number;
    private long unread;
    private long trailer;

    PackedEntries(DumpString string) {
        this.string = string;
    }

    /** Starts on the next string of the dump and returns its length. {@link #close} must follow. */
    long open(Format next) {
        long bytes = string.open();
        format = next;
        entriesRead = 0;
        unread = 0;
        trailer = 0;
        long claimedBytes = bytes;
        switch (format) {
            case LISTPACK, ZIPLIST -> {
                claimedBytes = string.readLittleEndian(4);
                string.skipContent(format == Format.ZIPLIST ? 4 : 0);
                long stated = string.readLittleEndian(2);
                count = stated == UNCOUNTED ? -1 : stated;
            }
            case INTSET -> {
                intsetWidth = (int) string.readLittleEndian(4);
                count = string.readLittleEndian(4);
                claimedBytes = intsetWidth == 2 || intsetWidth == 4 || intsetWidth == 8 ? 8 + count * intsetWidth : -1;
            }
            case ZIPMAP -> {
                string.skipContent(1);
                count = -1;
            }
        }
        if (claimedBytes != bytes || count > bytes) {
            throw string.damaged("the header of a compact collection does not fit its length of " + bytes);
        }
        return bytes;
    }

    /** Passes over the rest, and returns how many entries there were in all. */
    long close() {
        while (count < 0) {
            count = next() ? -1 : entriesRead;
        }
        string.close();
        return count;
    }

    /** Moves to the next entry, if there is one. */
    boolean next() {
        if (entriesRead == count) {
            return false;
        }
        string.skipContent(unread + trailer);
        unread = 0;
        trailer = 0;
        if (format == Format.INTSET) {
            integer(intsetWidth);
        } else {
            int first = string.readByte();
            if (first == END) {
                count = entriesRead;
                return false;
            }
            switch (format) {
                case LISTPACK -> listpackEntry(first);
                case ZIPLIST -> ziplistEntry(first);
                default -> zipmapEntry(first);
            }
        }
        entriesRead++;
        return true;
    }

    /** Moves to an entry that must be there, such as a field's value. */
    void nextOfGroup() {
        if (!next()) {
            throw string.damaged("a compact collection ends in the middle of an element");
        }
    }

    /** The length of the entry's text. */
    long length() {
        return number == Integers.NONE ? length : Long.toString(number).length();
    }

    /** The entry's value if it is stored as a number, and else {@link Integers#NONE}. */
    long number() {
        return number;
    }

    byte[] text() {
        unread = 0;
        return number == Integers.NONE && length >= 0
                ? string.readName(length)
                : Long.toString(number).getBytes(US_ASCII);
    }

    private void listpackEntry(int first) {
        int header = 1;
        if (first < 0x80) {
            integerValue(first);
        } else if (first < 0xc0) {
            textOf(first & 0x3f);
        } else if (first < 0xe0) {
            integerValue(((first & 0x1f) << 8 | string.readByte()) << 19 >> 19);
        } else if (first < 0xf0) {
            header = 2;
            textOf((first & 0x0f) << 8 | string.readByte());
        } else if (first == 0xf0) {
            header = 5;
            textOf(string.readLittleEndian(4));
        } else if (first <= 0xf4) {
            integer(first == 0xf4 ? 8 : first - 0xef);
        } else {
            throw string.damaged("0x" + Integer.toHexString(first) + " starts no listpack entry");
        }
        trailer = Listpacks.trailer(header + unread);
    }

    private void ziplistEntry(int previousLength) {
        string.skipContent(previousLength == 0xfe ? 4 : 0);
        int first = string.readByte();
        switch (first) {
            case 0x80 -> textOf(string.readBigEndian(4));
            case 0xc0 -> integer(2);
            case 0xd0 -> integer(4);
            case 0xe0 -> integer(8);
            case 0xf0 -> integer(3);
            case 0xfe -> integer(1);
            default -> {
                if (first < 0x80) {
                    textOf(first < 0x40 ? first : (first & 0x3f) << 8 | string.readByte());
                } else if (first > 0xf0 && first < 0xfe) {
                    integerValue(first - 0xf1);
                } else {
                    throw string.damaged("0x" + Integer.toHexString(first) + " starts no ziplist entry");
                }
            }
        }
    }

    private void zipmapEntry(int first) {
        textOf(first == 0xfe ? string.readLittleEndian(4) : first);
        // A value says how much free space follows it.
        trailer = entriesRead % 2 == 1 ? string.readByte() : 0;
    }

    private void textOf(long bytes) {
        number = Integers.NONE;
        length = bytes;
        unread = bytes;
    }

    private void integer(int bytes) {
        int unusedBits = Long.SIZE - 8 * bytes;
        integerValue(string.readLittleEndian(bytes) << unusedBits >> unusedBits);
    }

    private void integerValue(long value) {
        number = value;
        length = -1;
    }
}
