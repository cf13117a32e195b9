package dev.rkshard.write.split;

import dev.rkshard.redis.RedisCommand;
import java.util.List;

/** What only a split sends. Its other writes are inside its scripts. */
enum WriteCommand implements RedisCommand {
    EVAL,
    WATCH,
    MULTI,
    EXEC,
    UNLINK,
    PEXPIRE,
    PERSIST;

    @Override
    public List<String> words() {
        return List.of(name());
    }
}
