package dev.rkshard.model.keys;

/** A name within its database. */
public record KeyId(int db, KeyName key) implements Comparable<KeyId> {
    @Override
    public int compareTo(KeyId other) {
        int byName = key.compareTo(other.key);
        return byName != 0 ? byName : Integer.compare(db, other.db);
    }
}
