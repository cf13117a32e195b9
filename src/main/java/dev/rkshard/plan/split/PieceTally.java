package dev.rkshard.plan.split;

import dev.rkshard.memory.CollectionSizer;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeyType;
import java.util.List;
import java.util.stream.Stream;

/** Routes one collection's members, keeping only each piece's totals. */
final class PieceTally implements KeySource.Sink {
    private final Routing routing;
    private final List<CollectionSizer> pieces;
    private long largestMemberBytes;
    private long unfitMembers;

    PieceTally(KeyType type, Routing routing, int shards, MemoryModel model) {
        this.routing = routing;
        this.pieces =
                Stream.generate(() -> model.collection(type)).limit(shards).toList();
    }

    @Override
    public void member(KeyName member, long valueLength) {
        pieces.get(routing.piece(member, pieces.size())).add(member.bytes(), valueLength);
        largestMemberBytes = Math.max(largestMemberBytes, member.length() + valueLength);
        unfitMembers += routing.fits(member) ? 0 : 1;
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
