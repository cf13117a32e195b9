package dev.rkshard.plan.split;

import dev.rkshard.base.Units;
import dev.rkshard.memory.CollectionSizer;
import dev.rkshard.memory.Integers;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Routes one collection's members, keeping only each piece's totals. */
final class PieceTally implements KeySource.Sink {
    private final KeyType type;
    private final boolean values;
    private final Routing routing;
    private final List<CollectionSizer> pieces;
    private long largestMemberBytes;
    private long unfitMembers;

    PieceTally(KeyType type, Routing routing, int shards, MemoryModel model, boolean values) {
        this.type = type;
        this.values = values;
        this.routing = routing;
        this.pieces =
                Stream.generate(() -> model.collection(type)).limit(shards).toList();
    }

    @Override
    public boolean wantsValues() {
        return values;
    }

    @Override
    public void member(KeyName member, long valueLength, @Nullable KeyName value) {
        CollectionSizer piece = pieces.get(routing.piece(member, pieces.size()));
        if (value == null) {
            piece.add(member.bytes(), valueLength);
        } else if (type.equals(KeyType.HASH)) {
            piece.addField(member.length(), number(member), valueLength, number(value), false);
        } else {
            piece.addRanked(
                    member.length(),
                    number(member),
                    Double.parseDouble(value.toString().replace("inf", "Infinity")));
        }
        largestMemberBytes = Math.max(largestMemberBytes, member.length() + valueLength);
        unfitMembers += routing.fits(member) ? 0 : 1;
    }

    private static long number(KeyName text) {
        return Integers.parse(text.bytes(), 0, text.length());
    }

    /** A listpack stores a number in less room than its text, so its size depends on the values. Huge ones are never fetched. */
    boolean needsValues() {
        return !type.equals(KeyType.SET)
                && largestMemberBytes < Units.MIB
                && pieces.stream().anyMatch(piece -> piece.elements() > 0 && piece.isCompact());
    }

    long elements(int piece) {
        return pieces.get(piece).elements();
    }

    long bytes(int piece, KeyName name) {
        return pieces.get(piece).bytes(name.length());
    }

    long largestMemberBytes() {
        return largestMemberBytes;
    }

    long unfitMembers() {
        return unfitMembers;
    }
}
