package dev.rkshard.demo;

import dev.rkshard.redis.RedisCommand;
import java.util.Arrays;
import java.util.List;

/** What the demo sends to the servers that it started itself. */
enum ShopCommand implements RedisCommand {
    CLUSTER_MEET,
    CLUSTER_ADDSLOTS,
    CLUSTER_REPLICATE,
    CLUSTER_MYID,
    CLUSTER_INFO,
    CLUSTER_SET_CONFIG_EPOCH,
    GET,
    SET,
    INCRBY,
    HSET,
    HGET,
    HGETALL,
    ZUNIONSTORE,
    RPUSH,
    LREM,
    ZADD,
    ZREVRANGE,
    MULTI,
    EXEC;

    @Override
    public List<String> words() {
        return Arrays.stream(name().split("_", 2))
                .map(word -> word.replace('_', '-'))
                .toList();
    }
}
