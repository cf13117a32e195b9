package dev.rkshard.model;

/** Redis Cluster's mapping of key names to hash slots. */
public final class Slots {
    public static final int COUNT = 16384;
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
        for (int i = from; i < to; i++) {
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
        char[] table = new char[256];
        for (int i = 0; i < table.length; i++) {
            int crc = i << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ 0x1021;
            }
            table[i] = (char) crc;
        }
        return table;
    }
}
