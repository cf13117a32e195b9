package dev.rkshard.plan.split;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeyType;

/** Routes one collection's members, keeping only each piece's totals. */
final class PieceTally implements KeySource.Sink {
    private final KeyType type;
    private final Routing routing;
    private final MemoryModel model;
    private final long[] elements;
    private final double[] bytes;
    private long largestMemberBytes;
    private long unfitMembers;

    PieceTally(KeyType type, Routing routing, int shards, MemoryModel model) {
        this.type = type;
        this.routing = routing;
        this.model = model;
        this.elements = new long[shards];
        this.bytes = new double[shards];
    }

    @Override
    public void member(KeyName member, long valueLength) {
        int piece = routing.piece(member, elements.length);
        elements[piece]++;
        bytes[piece] += model.elementBytes(type, member.length(), valueLength);
        largestMemberBytes = Math.max(largestMemberBytes, member.length() + valueLength);
        unfitMembers += routing.fits(member) ? 0 : 1;
    }

    long elements(int piece) {
        return elements[piece];
    }

    long bytes(int piece, KeyName name) {
        return elements[piece] == 0 ? 0 : (long) bytes[piece] + model.tableBytes(type, elements[piece]) + name.length();
    }

    long largestMemberBytes() {
        return largestMemberBytes;
    }

    long unfitMembers() {
        return unfitMembers;
    }
}
