package dev.rkshard.scan.ledger;

import dev.rkshard.memory.Miscount;

/**
 * What a source has found of one shard's keys.
 *
 * @param all whether the bytes are those of every key, so that what is left is unexplained rather than unread
 * @param miscount with the keys whose type is known
 * @param hiddenExpired whether a replica was read, and hid a notable number of expired keys that its master still holds
 */
public record CountedKeys(long bytes, boolean all, Miscount miscount, boolean hiddenExpired) {}
