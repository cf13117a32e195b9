package dev.rkshard.rdb.format;

import dev.rkshard.memory.CollectionSizer;
import dev.rkshard.memory.Integers;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyType;
import org.jspecify.annotations.Nullable;

/** Sizes hashes, sets and sorted sets, and lists their members to whoever asks. Expired fields are left out. */
final class TableReader {
    /** Where a hash has the expiry of each field. */
    enum FieldExpiry {
        NONE,
        BEFORE,
        BEFORE_FROM_EARLIEST,
        AFTER
    }

    /** In the old encoding of scores, lengths from here up stand for NaN and the infinities. */
    private static final int FIRST_SPECIAL_SCORE = 253;

    private static final byte[] UNREAD = new byte[0];

    private final DumpInput in;
    private final DumpString string;
    private final PackedEntries packed;
    private final MemoryModel model;
    private final long expiredBefore;

    private byte[] member = UNREAD;
    private long memberLength;
    private long memberNumber;

    TableReader(DumpInput in, DumpString string, PackedEntries packed, MemoryModel model, long expiredBefore) {
        this.in = in;
        this.string = string;
        this.packed = packed;
        this.model = model;
        this.expiredBefore = expiredBefore;
    }

    DumpValue set(@Nullable MemberSink members) {
        CollectionSizer set = model.loadedCollection(KeyType.SET);
        for (long left = in.readCount(); left > 0; left--) {
            readMember(members);
            set.addMember(memberLength, memberNumber);
            list(members, 0);
        }
        return DumpValue.modelled(KeyType.SET, set.elements(), set.valueBytes());
    }

    DumpValue sortedSet(boolean binaryScores, @Nullable MemberSink members) {
        CollectionSizer set = model.loadedCollection(KeyType.ZSET);
        for (long left = in.readCount(); left > 0; left--) {
            readMember(members);
            if (binaryScores) {
                set.addRanked(memberLength, memberNumber, Double.longBitsToDouble(in.readLittleEndian(Long.BYTES)));
            } else {
                int scoreLength = in.readByte();
                in.skip(scoreLength < FIRST_SPECIAL_SCORE ? scoreLength : 0);
                set.add(memberLength, 0);
            }
            list(members, 0);
        }
        return DumpValue.modelled(KeyType.ZSET, set.elements(), set.valueBytes());
    }

    DumpValue hash(FieldExpiry expiry, @Nullable MemberSink members) {
        CollectionSizer hash = model.loadedCollection(KeyType.HASH);
        // Relative times count from 1, since 0 stands for none.
        long base = expiry == FieldExpiry.BEFORE_FROM_EARLIEST ? in.readLittleEndian(Long.BYTES) - 1 : 0;
        for (long left = in.readCount(); left > 0; left--) {
            long time = expiry == FieldExpiry.NONE || expiry == FieldExpiry.AFTER ? 0 : in.readNumber();
            readMember(members);
            long valueLength = string.measure();
            if (expiry == FieldExpiry.AFTER) {
                time = in.readLittleEndian(Long.BYTES);
            }
            if (time <= 0 || base + time >= expiredBefore) {
                hash.addField(memberLength, memberNumber, valueLength, string.number(), time > 0);
                if (time > 0) {
                    hash.addExpiry(base + time);
                }
                list(members, valueLength);
            }
        }
        return DumpValue.modelled(KeyType.HASH, hash.elements(), hash.valueBytes());
    }

    DumpValue packed(KeyType type, PackedEntries.Format format, @Nullable MemberSink members) {
        long bytes = packed.open(format);
        boolean pairs = !type.equals(KeyType.SET);
        while (members != null && packed.next()) {
            member = packed.text();
            if (pairs) {
                packed.nextOfGroup();
            }
            list(members, type.equals(KeyType.HASH) ? packed.length() : 0);
        }
        long entries = packed.close();
        if (pairs && entries % 2 != 0) {
            throw in.damaged("a compact " + type + " has an odd number of entries");
        }
        return DumpValue.modelled(type, pairs ? entries / 2 : entries, model.block(bytes));
    }

    /** A listpack of fields, values and expiry times. */
    DumpValue packedExpiringHash(@Nullable MemberSink members) {
        long bytes = packed.open(PackedEntries.Format.LISTPACK);
        long fields = 0;
        while (packed.next()) {
            member = members == null ? UNREAD : packed.text();
            packed.nextOfGroup();
            long valueLength = packed.length();
            packed.nextOfGroup();
            if (packed.number() <= 0 || packed.number() >= expiredBefore) {
                fields++;
                list(members, valueLength);
            }
        }
        packed.close();
        return DumpValue.modelled(KeyType.HASH, fields, model.expiringListpack(bytes));
    }

    private void readMember(@Nullable MemberSink members) {
        if (members == null) {
            memberLength = string.measure();
            memberNumber = string.number();
        } else {
            member = string.readName();
            memberLength = member.length;
            memberNumber = Integers.parse(member, 0, member.length);
        }
    }

    private void list(@Nullable MemberSink members, long valueLength) {
        if (members != null) {
            members.member(member, valueLength);
        }
    }
}
