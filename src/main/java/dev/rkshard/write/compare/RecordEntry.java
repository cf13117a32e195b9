package dev.rkshard.write.compare;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** What is remembered of a member: a fingerprint of what each layout held, 0 for nothing, and how the two stood. */
public record RecordEntry(int source, int piece, MemberStatus status) {
    public static final RecordEntry ABSENT = new RecordEntry(0, 0, MemberStatus.AGREED);

    /** Leaves the status to be judged. */
    public static RecordEntry of(int source, int piece) {
        return new RecordEntry(source, piece, MemberStatus.AGREED);
    }

    /** Never 0, and its lowest bit says whether the value expires. */
    static int print(long fingerprint, long expiry) {
        return (Long.hashCode(fingerprint + expiry) & ~1) | 2 | (expiry == MemberValue.NO_EXPIRY ? 0 : 1);
    }

    /** Whether that layout was written since. A field that expires is no write, where the other layout has gone its own way. */
    boolean wasWrittenBy(RecordEntry now, Side side) {
        boolean parted = status != MemberStatus.AGREED || now.in(side.other()) != in(side.other());
        return now.in(side) != in(side) && !(parted && now.in(side) == 0 && expiresIn(side));
    }

    public boolean expiresIn(Side side) {
        return (in(side) & 1) == 1;
    }

    public int in(Side side) {
        return side == Side.SOURCE ? source : piece;
    }

    public RecordEntry with(MemberStatus judged) {
        return new RecordEntry(source, piece, judged);
    }

    /** Hex digits: 16 for the member and 8 for its value, and 9 more where the layouts are not alike. */
    String format(long id) {
        HexFormat hex = HexFormat.of();
        String alike = hex.toHexDigits(id) + hex.toHexDigits(source);
        return source == piece && status == MemberStatus.AGREED ? alike : alike + hex.toHexDigits(piece) + status.code;
    }

    /** Null unless the text is as {@link #format} writes it. */
    static @Nullable RecordEntry parse(String text) {
        if ((text.length() != 24 && text.length() != 33) || !text.chars().allMatch(HexFormat::isHexDigit)) {
            return null;
        }
        int source = HexFormat.fromHexDigits(text, 16, 24);
        if (text.length() == 24) {
            return of(source, source);
        }
        MemberStatus status = MemberStatus.of(text.charAt(32) - '0');
        return status == null ? null : new RecordEntry(source, HexFormat.fromHexDigits(text, 24, 32), status);
    }

    static long idIn(String text) {
        return HexFormat.fromHexDigitsToLong(text, 0, 16);
    }
}
