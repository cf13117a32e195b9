package dev.rkshard.write.split;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.RedisCommand;
import dev.rkshard.write.WriteCommand;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A command for the master of one key. It must be safe to send twice.
 *
 * @param arguments all that follow the command's name
 */
record Request(KeyName key, RedisCommand command, List<Object> arguments) {
    /** A command whose first argument is the key. */
    static Request on(KeyName key, RedisCommand command, Object... rest) {
        List<Object> arguments = new ArrayList<>(List.of(key));
        Collections.addAll(arguments, rest);
        return new Request(key, command, arguments);
    }

    static Request script(String script, List<KeyName> keys, Object... rest) {
        List<Object> arguments = new ArrayList<>(List.of(script, keys.size()));
        arguments.addAll(keys);
        Collections.addAll(arguments, rest);
        return new Request(keys.get(0), WriteCommand.EVAL, arguments);
    }
}
