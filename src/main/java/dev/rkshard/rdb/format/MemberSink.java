package dev.rkshard.rdb.format;

/** Gets the elements of a hash, set or sorted set from a dump, one at a time. */
public interface MemberSink {
    /** {@code valueLength} is a hash's only, and else 0. */
    void member(byte[] name, long valueLength);
}
