package dev.rkshard.rdb.format;

import dev.rkshard.memory.Integers;
import dev.rkshard.memory.ListSizer;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.rdb.format.PackedEntries.Format;
import org.jspecify.annotations.Nullable;

/** Sizes the value of each type id. Ids from 22 up mean different things to Redis and to Valkey. */
final class ValueReader {
    private static final int LAST_COMMON_ID = 21;
    private static final int PLAIN_NODE = 1;
    private static final int PACKED_NODE = 2;

    private final DumpInput in;
    private final DumpString string;
    private final PackedEntries packed;
    private final MemoryModel model;
    private final boolean valkey;
    private final TableReader tables;
    private final StreamReader streams;
    private final OpaqueValues opaque;

    ValueReader(DumpInput in, DumpString string, OpaqueValues opaque, DumpHeader header, MemoryModel model) {
        this.in = in;
        this.string = string;
        this.packed = new PackedEntries(string);
        this.model = model;
        this.valkey = header.isValkeyFormat();
        this.tables = new TableReader(in, string, packed, model, header.expiredBefore());
        this.streams = new StreamReader(in, string, model, header.expiredBefore());
        this.opaque = opaque;
    }

    boolean knows(int id) {
        if (id <= LAST_COMMON_ID) {
            return id != 6 && id != 8;
        }
        return valkey ? id <= 23 : id <= 28 || id == 30 || id == 32;
    }

    /** Reads a value of an id that it {@link #knows}. */
    DumpValue read(int id, @Nullable MemberSink members) {
        return switch (id) {
            case 0 -> string();
            case 1 -> listOfItems();
            case 2 -> tables.set(members);
            case 3, 5 -> tables.sortedSet(id == 5, members);
            case 4 -> tables.hash(TableReader.FieldExpiry.NONE, members);
            case 7 -> opaque.module();
            case 9 -> tables.packed(KeyType.HASH, Format.ZIPMAP, members);
            case 10 -> listOfNodes(1, Format.ZIPLIST, false);
            case 11 -> tables.packed(KeyType.SET, Format.INTSET, members);
            case 12 -> tables.packed(KeyType.ZSET, Format.ZIPLIST, members);
            case 13 -> tables.packed(KeyType.HASH, Format.ZIPLIST, members);
            case 14 -> listOfNodes(in.readCount(), Format.ZIPLIST, false);
            case 15 -> streams.read(1);
            case 16 -> tables.packed(KeyType.HASH, Format.LISTPACK, members);
            case 17 -> tables.packed(KeyType.ZSET, Format.LISTPACK, members);
            case 18 -> listOfNodes(in.readCount(), Format.LISTPACK, true);
            case 19 -> streams.read(2);
            case 20 -> tables.packed(KeyType.SET, Format.LISTPACK, members);
            case 21 -> streams.read(3);
            case 22 -> tables.hash(valkey ? TableReader.FieldExpiry.AFTER : TableReader.FieldExpiry.BEFORE, members);
            default -> valkey ? opaque.pathHash() : redisValue(id, members);
        };
    }

    private DumpValue redisValue(int id, @Nullable MemberSink members) {
        return switch (id) {
            case 23, 25 -> {
                in.skip(id == 25 ? Long.BYTES : 0);
                yield tables.packedExpiringHash(members);
            }
            case 24 -> tables.hash(TableReader.FieldExpiry.BEFORE_FROM_EARLIEST, members);
            case 26 -> streams.read(4);
            case 27 -> streams.read(5);
            case 28 -> opaque.array();
            default -> {
                if (members != null) {
                    throw in.damaged("the fields of a hash that is stored by template cannot be listed; use --cluster");
                }
                yield id == 30 ? opaque.packedTemplateHash(packed) : opaque.templateHash();
            }
        };
    }

    private DumpValue string() {
        long length = string.measure();
        DumpValue.Kind kind = string.number() == Integers.NONE ? DumpValue.Kind.TEXT : DumpValue.Kind.MODELLED;
        return new DumpValue(KeyType.STRING, length, 0, kind);
    }

    private DumpValue listOfItems() {
        ListSizer list = new ListSizer(model);
        long items = in.readCount();
        for (long i = 0; i < items; i++) {
            list.addItem(string.skip());
        }
        return DumpValue.modelled(KeyType.LIST, items, list.valueBytes());
    }

    private DumpValue listOfNodes(long nodes, Format format, boolean withKinds) {
        ListSizer list = new ListSizer(model);
        long items = 0;
        for (long i = 0; i < nodes; i++) {
            long kind = withKinds ? in.readNumber() : PACKED_NODE;
            if (kind == PLAIN_NODE) {
                list.addNode(string.skip());
                items++;
            } else if (kind == PACKED_NODE) {
                list.addNode(packed.open(format));
                items += packed.close();
            } else {
                throw in.damaged("a list has a node of the unknown kind " + kind);
            }
        }
        return DumpValue.modelled(KeyType.LIST, items, list.valueBytes());
    }
}
