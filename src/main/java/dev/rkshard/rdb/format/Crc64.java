package dev.rkshard.rdb.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The checksum that ends a dump. It takes 16 bytes a step, since every byte of a file passes through it. */
public final class Crc64 {
    private static final long POLYNOMIAL = 0x95AC9329AC4BC9B5L;
    private static final int STEP = 16;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    /** Row n holds what a byte adds when n more bytes follow it. */
    private static final long[] TABLE = table();

    private Crc64() {}

    public static long update(long start, byte[] bytes, int from, int to) {
        long crc = start;
        int i = from;
        for (; i <= to - STEP; i += STEP) {
            crc = fold((long) LONGS.get(bytes, i + 8), 0) ^ fold(crc ^ (long) LONGS.get(bytes, i), 8 * 256);
        }
        for (; i < to; i++) {
            crc = TABLE[(int) (crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
        }
        return crc;
    }

    private static long fold(long word, int row) {
        return ((TABLE[row + 7 * 256 + ((int) word & 0xff)] ^ TABLE[row + 6 * 256 + ((int) (word >>> 8) & 0xff)])
                        ^ (TABLE[row + 5 * 256 + ((int) (word >>> 16) & 0xff)]
                                ^ TABLE[row + 4 * 256 + ((int) (word >>> 24) & 0xff)]))
                ^ ((TABLE[row + 3 * 256 + ((int) (word >>> 32) & 0xff)]
                                ^ TABLE[row + 2 * 256 + ((int) (word >>> 40) & 0xff)])
                        ^ (TABLE[row + 256 + ((int) (word >>> 48) & 0xff)] ^ TABLE[row + (int) (word >>> 56)]));
    }

    private static long[] table() {
        long[] table = new long[STEP * 256];
        for (int i = 0; i < 256; i++) {
            long crc = i;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >>> 1) ^ ((crc & 1) * POLYNOMIAL);
            }
            table[i] = crc;
        }
        for (int i = 256; i < table.length; i++) {
            table[i] = table[(int) table[i - 256] & 0xff] ^ (table[i - 256] >>> 8);
        }
        return table;
    }
}
