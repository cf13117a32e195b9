package dev.rkshard.model.keys;

/** Redis Cluster's mapping of key names to hash slots. */
public final class Slots {
    public static final int COUNT = 16384;
    private static final int STEP = 4;
    /** Row n, of 256 entries, holds what a byte adds when n more bytes follow it. */
    private static final char[] CRC16 = crc16Table();

    private Slots() {}

    public static int of(byte[] key) {
        int open = indexOf(key, '{', 0);
        int close = tagEnd(key, open);
        return close < 0 ? ofRange(key, 0, key.length) : ofRange(key, open + 1, close);
    }

    /** The slot of exactly these bytes, braces or not. */
    public static int ofRange(byte[] bytes, int from, int to) {
        int crc = 0;
        int i = from;
        // Four bytes a step, since each look-up would otherwise wait for the one before.
        for (; i + STEP <= to; i += STEP) {
            crc = CRC16[768 + (((crc >>> 8) ^ bytes[i]) & 0xff)]
                    ^ CRC16[512 + ((crc ^ bytes[i + 1]) & 0xff)]
                    ^ CRC16[256 + (bytes[i + 2] & 0xff)]
                    ^ CRC16[bytes[i + 3] & 0xff];
        }
        for (; i < to; i++) {
            crc = (crc << 8) ^ CRC16[((crc >>> 8) ^ bytes[i]) & 0xff];
        }
        return crc & (COUNT - 1);
    }

    /** Where the tag that opens at {@code open} closes; -1 if it never opens, never closes or is empty. */
    public static int tagEnd(byte[] key, int open) {
        int close = open < 0 ? -1 : indexOf(key, '}', open + 1);
        return close > open + 1 ? close : -1;
    }

    public static int indexOf(byte[] bytes, char wanted, int from) {
        for (int i = from; i < bytes.length; i++) {
            if (bytes[i] == wanted) {
                return i;
            }
        }
        return -1;
    }

    private static char[] crc16Table() {
        char[] table = new char[STEP * 256];
        for (int i = 0; i < 256; i++) {
            int crc = i << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ 0x1021;
            }
            table[i] = (char) crc;
        }
        for (int i = 256; i < table.length; i++) {
            table[i] = (char) ((table[i - 256] << 8) ^ table[table[i - 256] >>> 8]);
        }
        return table;
    }
}
