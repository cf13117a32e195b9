package dev.rkshard.rdb.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.base.Failure;
import dev.rkshard.memory.Allocator;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import org.jspecify.annotations.Nullable;

/** Reads the records of a dump from its first byte to its checksum, and hands on each key with its size. */
public final class DumpParser {
    /** Gets every key, the expired ones too. */
    public interface Keys {
        /** Whether to list the members of this key, and to whom. */
        default @Nullable MemberSink membersOf(int db, KeyName key) {
            return null;
        }

        /** Returns false to end the reading here. */
        boolean accept(DumpKey key);
    }

    private static final int END = 255;
    private static final int FIRST_OPCODE = 241;
    /** Redis Enterprise's own records, of one number each. */
    private static final int RAM_LRU = 107;

    private static final int SLOT_NUMBER = 121;
    private static final int LONGEST_FIELD = 256;
    /** A dump that a master streams to redis-cli is followed by a mark of 40 hex digits. */
    private static final int END_MARK = 40;

    private final DumpInput in;
    private final DumpString string;
    private final OpaqueValues opaque;
    private final DumpHeader header;
    private final Allocator allocator;

    /** The model knows nothing of a server's settings, such as compressed lists, but no key was larger than its server. */
    private long mostKeyBytes = Long.MAX_VALUE;

    private int db;
    private @Nullable Long expiresAt;
    private int lfu = KeySample.UNKNOWN;
    private long idleSeconds = KeySample.UNKNOWN;

    public DumpParser(DumpInput in, Allocator allocator) {
        this.in = in;
        this.string = new DumpString(in);
        this.opaque = new OpaqueValues(in, string);
        this.header = DumpHeader.read(in);
        this.allocator = allocator;
    }

    public DumpHeader header() {
        return header;
    }

    public void parse(Keys keys) {
        int id = nextValueId();
        // The fields that name the writer come before the first key.
        MemoryModel model = MemoryModel.of(header.build(allocator), allocator, false);
        ValueReader values = new ValueReader(in, string, opaque, header, model);
        long now = header.expiredBefore();
        Long used = header.usedMemory();
        mostKeyBytes = used == null || used == 0 ? Long.MAX_VALUE : used;
        for (; id != END; id = nextValueId()) {
            if (!keys.accept(readKey(id, values, model, now, keys))) {
                return;
            }
        }
        checkEnd();
    }

    private DumpKey readKey(int id, ValueReader values, MemoryModel model, long now, Keys keys) {
        if (!values.knows(id)) {
            throw unknown(id);
        }
        KeyName name = KeyName.of(string.readName());
        boolean expired = expiresAt != null && expiresAt < now;
        DumpValue value = values.read(id, expired ? null : keys.membersOf(db, name));
        Long ttl = expiresAt == null
                ? Long.valueOf(KeySize.NO_TTL)
                : now == Long.MIN_VALUE ? null : Long.valueOf(expiresAt - now);
        long bytes = Math.min(mostKeyBytes, value.keyBytes(model, name.length(), expiresAt != null));
        DumpKey key = new DumpKey(name, db, value, bytes, ttl, expired || value.isGone(), lfu, idleSeconds);
        expiresAt = null;
        lfu = KeySample.UNKNOWN;
        idleSeconds = KeySample.UNKNOWN;
        return key;
    }

    /** Reads on to the next key, or the end, and returns its id. */
    private int nextValueId() {
        while (true) {
            int id = in.readByte();
            if ((id < FIRST_OPCODE && id != RAM_LRU && id != SLOT_NUMBER) || id == END) {
                return id;
            }
            switch (id) {
                case 252 -> expiresAt = in.readLittleEndian(Long.BYTES);
                case 249 -> lfu = in.readByte();
                case 248 -> idleSeconds = Math.max(0, in.readNumber());
                case RAM_LRU, SLOT_NUMBER -> in.skipNumbers(1);
                default -> readRareRecord(id);
            }
        }
    }

    private void readRareRecord(int id) {
        switch (id) {
            case 254 -> selectDatabase();
            case 253 -> expiresAt = in.readLittleEndian(Integer.BYTES) * 1000;
            case 251 -> in.skipNumbers(2);
            case 250 -> header.put(readField(), readField());
            case 247 -> {
                in.skipNumbers(3);
                opaque.skipModuleData();
            }
            case 246 -> skipEarlyFunction();
            case 245 -> string.skip();
            case 244 -> {
                in.skipNumbers(3);
                header.hasSlotInfo = true;
            }
            default -> {
                if (header.isValkeyFormat()) {
                    readValkeyRecord(id);
                } else {
                    readRedisRecord(id);
                }
            }
        }
    }

    /** As Redis 7.0's release candidates wrote one: its name, its engine, perhaps a description, and its code. */
    private void skipEarlyFunction() {
        string.skip();
        string.skip();
        if (in.readNumber() != 0) {
            string.skip();
        }
        string.skip();
    }

    /** The metadata of the next key, or a hash template. 241 only marks the next key as not to be evicted. */
    private void readRedisRecord(int id) {
        if (id == 243) {
            for (long classes = in.readCount(); classes > 0; classes--) {
                in.skip(Integer.BYTES);
                opaque.skipModuleData();
            }
        } else if (id == 242) {
            opaque.defineTemplate();
        }
    }

    /** The slot ranges of an import, or a command. */
    private void readValkeyRecord(int id) {
        if (id == 243) {
            string.skip();
            for (long ranges = in.readCount(); ranges > 0; ranges--) {
                in.skipNumbers(2);
            }
        } else if (id == 242) {
            for (long words = readRespLength('*'); words > 0; words--) {
                in.skip(readRespLength('$') + 2);
            }
            header.inlineCommands++;
        } else {
            throw unknown(id);
        }
    }

    private long readRespLength(char prefix) {
        boolean valid = in.readByte() == prefix;
        long length = 0;
        for (int next = in.readByte(); valid && next != '\r'; next = in.readByte()) {
            valid = next >= '0' && next <= '9';
            length = in.credible(Math.max(0, length * 10 + next - '0'));
        }
        if (!valid || in.readByte() != '\n') {
            throw in.damaged("a command in the dump is malformed");
        }
        return length;
    }

    private void selectDatabase() {
        long number = in.readNumber();
        if (number < 0 || number > Integer.MAX_VALUE) {
            throw in.damaged("there is no database " + Long.toUnsignedString(number));
        }
        db = (int) number;
    }

    /** Long fields are scripts, which say nothing of the server. */
    private String readField() {
        long length = string.open();
        String text = length > LONGEST_FIELD ? "" : new String(string.readName(length), ISO_8859_1);
        string.close();
        return text;
    }

    private Failure unknown(int id) {
        return in.damagedAt(
                in.offset() - 1,
                "unknown type " + id + " in a " + header.magic()
                        + " dump; the file is damaged, or its server writes a type that rkshard cannot read");
    }

    private void checkEnd() {
        long computed = in.checksum();
        long stored = header.endsInChecksum() ? in.readLittleEndian(Long.BYTES) : 0;
        header.checksumOff = stored == 0;
        if (stored != 0 && stored != computed) {
            String fault = "the checksum is %016x, but the contents give %016x; the file is damaged"
                    .formatted(stored, computed);
            throw in.damagedAt(in.offset() - Long.BYTES, fault);
        }
        int more = in.fill(END_MARK + 3);
        String rest = new String(in.buffer, in.position, more, ISO_8859_1);
        if (header.startsAnAppendOnlyFile() && rest.matches(DumpHeader.COMMANDS)) {
            header.appendedBytes = in.countRest();
        } else if (!rest.matches("(\\p{XDigit}{40})?\r?\n?")) {
            throw in.damaged(
                    "more follows the end of the dump, such as a second dump or the commands of an append-only file; give each dump as a file of its own");
        }
    }
}
