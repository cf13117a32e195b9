package dev.rkshard.redis;

import dev.rkshard.model.keys.KeyName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A command for the master of one key. It must be safe to send twice, since it is sent again when its reply is lost.
 *
 * @param arguments all that follow the command's name
 */
public record Request(KeyName key, RedisCommand command, List<Object> arguments) {
    /** A command whose first argument is the key. */
    public static Request on(KeyName key, RedisCommand command, Object... rest) {
        List<Object> arguments = new ArrayList<>(List.of(key));
        Collections.addAll(arguments, rest);
        return new Request(key, command, arguments);
    }
}
