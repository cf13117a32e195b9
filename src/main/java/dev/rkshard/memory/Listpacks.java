package dev.rkshard.memory;

/** The sizes of entries in a listpack, the compact encoding of small collections. */
public final class Listpacks {
    /** The header and the end mark. */
    static final int FRAME = 7;

    private Listpacks() {}

    public static long stringEntry(long length) {
        long encoded = length + (length < 64 ? 1 : length < 4096 ? 2 : 5);
        return encoded + trailer(encoded);
    }

    public static int integerEntry(long value) {
        if (value >= 0 && value < 128) {
            return 2;
        }
        int bits = signedBits(value);
        return bits <= 13 ? 3 : bits <= 16 ? 4 : bits <= 24 ? 5 : bits <= 32 ? 6 : 10;
    }

    /** A sorted set's score, which is stored as an integer or as its text. */
    public static long scoreEntry(double score) {
        return score == (long) score
                ? integerEntry((long) score)
                : stringEntry(Double.toString(score).length());
    }

    /** Each entry ends in its own length, so that the listpack can be read backwards. */
    public static int trailer(long encoded) {
        return encoded <= 127 ? 1 : encoded < 16_383 ? 2 : encoded < 2_097_151 ? 3 : encoded < 268_435_455 ? 4 : 5;
    }

    static int signedBits(long value) {
        return Long.SIZE + 1 - Long.numberOfLeadingZeros(value < 0 ? ~value : value);
    }
}
