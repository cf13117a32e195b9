package dev.rkshard.report.plan;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.plan.StreamAdvice;
import dev.rkshard.plan.split.SplitPlan;
import java.util.List;

/** What a split changes for the application, and what fits a key that cannot be split by member. */
final class Consequences {
    private Consequences() {}

    /** For a type that cannot be split by member. */
    static String smallestCure(KeyType type) {
        return switch (type.name()) {
            case "list" ->
                "A backlog needs more consumers. A log needs a cap: LTRIM in batches, or a list for each hour or day with a TTL.";
            case "stream" -> StreamAdvice.CAREFUL_TRIMMING;
            case "string" -> "Compress it, or keep it in object storage and its address here.";
            default -> "Remove what is stale, or spread its content over several keys.";
        };
    }

    static List<String> of(SplitPlan plan) {
        String pieces = Units.count(plan.shards());
        String atomic = "MULTI and Lua stay atomic within one piece and its companions, never across pieces.";
        String wholeKey =
                "A TTL and each renewal of it, a rename or a removal has to be applied to every piece. A key expires or is evicted whole; pieces go one by one, and readers take the rest for all.";
        if (plan.remedy() == SplitPlan.Remedy.BUCKETS) {
            return List.of(
                    "Write to the bucket of a stable id, such as the order's or the user's, so that a retry or a "
                            + "refund finds the same one.",
                    "To read, GET all " + pieces + " buckets and add them up. MGET now spans slots: group by slot "
                            + "and merge. The sum is no snapshot.",
                    "For stock, divide it among the buckets, and take from one in Lua only if it has enough. When it "
                            + "has not, try the next: sold out means that all are empty.",
                    "Buckets spread writes. If the key is mostly read, or holds no number, cache it in the "
                            + "application for a second or read it from replicas instead.");
        }
        return switch (plan.type().name()) {
            case "hash" ->
                List.of(
                        "HGETALL, HSCAN and HLEN now span " + pieces + " keys: ask each and merge. The result is no "
                                + "snapshot.",
                        "HMGET and HSET of several fields, like MGET, now span slots: group by slot and merge.",
                        atomic,
                        wholeKey);
            case "set" ->
                List.of(
                        "SMEMBERS, SSCAN and SCARD now span " + pieces + " keys: ask each and merge.",
                        "SMISMEMBER and SADD of several members now span slots: group by slot and merge.",
                        "SINTER, SUNION and SDIFF work piece by piece, with companions only. For SPOP and "
                                + "SRANDMEMBER, first pick a piece in proportion to its size.",
                        atomic,
                        wholeKey);
            case "zset" ->
                List.of(
                        "Ranks and ranges now span " + pieces + " keys. For the top k, take k from each and merge; "
                                + "a member's rank is the sum of each piece's ZCOUNT of better scores.",
                        "ZMSCORE and ZADD of several members now span slots: group by slot and merge.",
                        "ZPOPMIN and ZREMRANGEBYRANK see one piece only.",
                        atomic,
                        wholeKey);
            case "list" ->
                List.of(
                        "A list has an order and no member names, so it cannot be routed by member.",
                        smallestCure(plan.type()),
                        "If order matters only per entity, push to one of " + pieces + " lists with distinct first "
                                + "tags, chosen by crc32(entity id), and let the consumers drain the old one.");
            case "stream" ->
                List.of(
                        "A stream's order and consumer groups belong to one key, so it cannot be routed by member.",
                        StreamAdvice.CAREFUL_TRIMMING,
                        "Trimming frees no pending entry and no consumer; rkshard inspect shows what they take.",
                        "If order matters only per entity, add to one of " + pieces + " streams with distinct first "
                                + "tags, chosen by crc32(entity id), and let the groups drain the old one.");
            case "string" ->
                List.of(
                        "A string has no members to route. " + smallestCure(plan.type()),
                        "If readers need only a part, store it as a hash, or as " + pieces + " chunks with distinct "
                                + "first tags under a version that is switched last.",
                        "A bitmap splits by offset: bit n goes to chunk n / bits per chunk.",
                        "If it is hot, cache it in the application for a second, or read it from replicas.");
            default ->
                List.of("rkshard cannot read the members of a " + plan.type() + ". Spread its content over about "
                        + pieces + " keys with distinct first tags, by a stable id.");
        };
    }
}
