package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which piece a member belongs to: {@code number(id) / divisor % shards}.
 *
 * @param by where the id stands in a member, such as {@code sku:<id>}; null, or a member of another shape, makes the
 *     whole member the id
 * @param divisor above 1 when the key is itself one of that many pieces, whose members agree in the lower digits
 */
public record Routing(Hash hash, @Nullable KeyPattern by, int divisor) {
    public static final Routing DEFAULT = new Routing(Hash.CRC32, null, 1);
    public static final String ID = "id";

    /** Any decimal of this length fits a signed 64-bit integer in every language. */
    private static final int MOST_DIGITS = 18;

    /** How an id becomes a number. */
    public enum Hash {
        CRC32,
        /** A decimal id is its own number; any other gets its CRC-32. */
        MODULO
    }

    /** Refuses a pattern from which no id can be taken. */
    public Routing checked() {
        if (by != null && Collections.frequency(by.parts(), ID) != 1) {
            throw Failure.usage("--route-by needs <id> exactly once, as in 'sku:<id>'.");
        }
        if (by != null && by.literals().subList(1, by.parts().size()).stream().anyMatch(text -> text.length() == 0)) {
            throw Failure.usage("--route-by needs fixed text between its parts, as in '<region>:<id>'.");
        }
        return this;
    }

    public int piece(KeyName member, int shards) {
        return (int) (number(member) / divisor % shards);
    }

    public long number(KeyName member) {
        KeyName id = requireNonNullElse(idOf(member), member);
        return hash == Hash.MODULO && isDecimal(id.bytes()) ? Long.parseLong(id.chars()) : id.checksum();
    }

    /** False if the member falls back to the CRC-32 of something, against what was asked for. */
    public boolean fits(KeyName member) {
        KeyName id = idOf(member);
        return id != null && (hash != Hash.MODULO || isDecimal(id.bytes()));
    }

    /** The member's prefix, then each separator that comes before the id. */
    public List<KeyName> textBeforeId() {
        return by == null ? List.of() : by.literals().subList(0, by.parts().indexOf(ID) + 1);
    }

    /** What ends the id, if the member does not end first. A colon by default, so that {@code sku:7:qty} joins {@code sku:7}. */
    public KeyName textAfterId() {
        KeyName given = requireNonNull(by).literals().get(textBeforeId().size());
        return given.length() > 0 ? given : KeyName.utf8(":");
    }

    private @Nullable KeyName idOf(KeyName member) {
        if (by == null) {
            return member;
        }
        String text = member.chars();
        List<KeyName> before = textBeforeId();
        if (!text.startsWith(before.get(0).chars())) {
            return null;
        }
        int start = 0;
        for (KeyName separator : before) {
            int at = text.indexOf(separator.chars(), start);
            if (at < 0) {
                return null;
            }
            start = at + separator.length();
        }
        int end = text.indexOf(textAfterId().chars(), start);
        return KeyName.ofChars(text.substring(start, end < 0 ? text.length() : end));
    }

    private static boolean isDecimal(byte[] id) {
        return id.length > 0
                && id.length <= MOST_DIGITS
                && IntStream.range(0, id.length).allMatch(i -> id[i] >= '0' && id[i] <= '9');
    }

    /** For example {@code crc32(member) % 16}. */
    public String formula(int shards) {
        String id = by == null ? "member" : ID;
        return (hash == Hash.CRC32 ? "crc32(" + id + ")" : id) + (divisor == 1 ? "" : " / " + divisor) + " % " + shards;
    }

    /** Made-up members of the right shape, for testing a port of the routing. Real members stay private. */
    public List<KeyName> examples() {
        String prefix = textBeforeId().stream().map(KeyName::toString).collect(Collectors.joining("x"));
        Stream<String> shaped = Stream.of("1", "731", "90210", "a-1", "商品").map(id -> prefix + id);
        Stream<String> others = by == null ? Stream.of() : Stream.of(prefix + "731" + textAfterId() + "x", "other");
        return Stream.concat(shaped, others).map(KeyName::parse).toList();
    }
}
