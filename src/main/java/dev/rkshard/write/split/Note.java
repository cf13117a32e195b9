package dev.rkshard.write.split;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** What is remembered of a member: a fingerprint of what each layout held, 0 for nothing, and how the two stood. */
record Note(int source, int piece, Standing standing) {
    static final Note ABSENT = new Note(0, 0, Standing.AGREED);

    /** Leaves the standing to be judged. */
    static Note of(int source, int piece) {
        return new Note(source, piece, Standing.AGREED);
    }

    /** Never 0, and its lowest bit says whether the value expires. */
    static int print(long fingerprint, long expiry) {
        return (Long.hashCode(fingerprint + expiry) & ~1) | 2 | (expiry == MemberValue.NO_EXPIRY ? 0 : 1);
    }

    /** Whether that layout was written since. A field that expires is no write, where the other layout has gone its own way. */
    boolean wasWrittenBy(Note now, Side side) {
        boolean parted = standing != Standing.AGREED || now.in(side.other()) != in(side.other());
        return now.in(side) != in(side) && !(parted && now.in(side) == 0 && (in(side) & 1) == 1);
    }

    int in(Side side) {
        return side == Side.SOURCE ? source : piece;
    }

    Note with(Standing judged) {
        return new Note(source, piece, judged);
    }

    /** Hex digits: 16 for the member and 8 for its value, and 9 more where the layouts are not alike. */
    String format(long id) {
        HexFormat hex = HexFormat.of();
        String alike = hex.toHexDigits(id) + hex.toHexDigits(source);
        return source == piece && standing == Standing.AGREED ? alike : alike + hex.toHexDigits(piece) + standing.code;
    }

    /** Null unless the text is as {@link #format} writes it. */
    static @Nullable Note parse(String text) {
        if ((text.length() != 24 && text.length() != 33) || !text.chars().allMatch(HexFormat::isHexDigit)) {
            return null;
        }
        int source = HexFormat.fromHexDigits(text, 16, 24);
        if (text.length() == 24) {
            return of(source, source);
        }
        Standing standing = Standing.of(text.charAt(32) - '0');
        return standing == null ? null : new Note(source, HexFormat.fromHexDigits(text, 24, 32), standing);
    }

    static long idIn(String text) {
        return HexFormat.fromHexDigitsToLong(text, 0, 16);
    }
}
