package dev.rkshard.rdb.format;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyType;
import java.util.HashMap;
import java.util.Map;

/** Passes over the types whose memory no model knows, and takes the size of their data for it. */
final class OpaqueValues {
    static final int MOST_TEMPLATES = 100_000;
    private static final String MODULE_ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int MODULE_NAME_LENGTH = 9;

    private final DumpInput in;
    private final DumpString string;
    private final Map<Long, Long> fieldsByTemplate = new HashMap<>();

    OpaqueValues(DumpInput in, DumpString string) {
        this.in = in;
        this.string = string;
    }

    DumpValue module() {
        long id = in.readNumber();
        char[] name = new char[MODULE_NAME_LENGTH];
        for (int i = 0; i < name.length; i++) {
            name[i] = MODULE_ALPHABET.charAt((int) (id >>> (Long.SIZE - 6 * (i + 1))) & 63);
        }
        return new DumpValue(new KeyType(new String(name)), null, skipModuleData(), DumpValue.Kind.UNMODELLED);
    }

    /** Returns the size of the data, with its strings unpacked. */
    long skipModuleData() {
        long bytes = 0;
        for (long tag = in.readNumber(); tag != 0; tag = in.readNumber()) {
            if (tag == 1 || tag == 2) {
                in.skipNumbers(1);
                bytes += Long.BYTES;
            } else if (tag == 3 || tag == 4) {
                int width = tag == 3 ? Float.BYTES : Double.BYTES;
                in.skip(width);
                bytes += width;
            } else if (tag == 5) {
                bytes += string.skip();
            } else {
                throw in.damaged("a module's data has the unknown tag " + tag);
            }
        }
        return bytes;
    }

    DumpValue array() {
        long elements = in.readCount();
        in.skipNumbers(in.readNumber() == 1 ? 1 : 0);
        long bytes = elements * Long.BYTES;
        for (long i = 0; i < elements; i++) {
            in.skipNumbers(1);
            long tag = in.readNumber();
            if (tag == 0 || tag == 3) {
                bytes += string.skip();
            } else if (tag == 1 || tag == 2) {
                in.skip(Long.BYTES);
            } else {
                throw in.damaged("an array has an element with the unknown tag " + tag);
            }
        }
        return new DumpValue(new KeyType("array"), elements, bytes, DumpValue.Kind.UNMODELLED);
    }

    DumpValue pathHash() {
        long paths = in.readCount();
        long bytes = 0;
        for (long i = 0; i < paths; i++) {
            bytes += string.skip();
            bytes += skipStrings(2 * in.readCount());
        }
        return new DumpValue(new KeyType("pathhash"), paths, bytes, DumpValue.Kind.UNMODELLED);
    }

    /** Reads the field names that later hashes share. */
    void defineTemplate() {
        long id = in.readNumber();
        long fields = in.readCount();
        skipStrings(fields);
        fieldsByTemplate.put(id, fields);
        if (fieldsByTemplate.size() > MOST_TEMPLATES) {
            throw in.damaged("it has more hash templates than the limit of " + Units.count(MOST_TEMPLATES));
        }
    }

    DumpValue templateHash() {
        long id = in.readNumber();
        Long fields = fieldsByTemplate.get(id);
        if (fields == null) {
            throw in.damaged("a hash uses template " + id + ", which the dump has not defined");
        }
        return new DumpValue(
                KeyType.HASH, fields, fields * Long.BYTES + skipStrings(fields), DumpValue.Kind.UNMODELLED);
    }

    /** A listpack of the template's id and the values. */
    DumpValue packedTemplateHash(PackedEntries packed) {
        long bytes = packed.open(PackedEntries.Format.LISTPACK);
        packed.nextOfGroup();
        return new DumpValue(KeyType.HASH, packed.close() - 1, bytes, DumpValue.Kind.UNMODELLED);
    }

    private long skipStrings(long count) {
        long bytes = 0;
        for (long i = 0; i < count; i++) {
            bytes += string.skip();
        }
        return bytes;
    }
}
