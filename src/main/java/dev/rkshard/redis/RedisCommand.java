package dev.rkshard.redis;

import java.util.List;
import java.util.Locale;

/** A command's name, with its subcommand if it has one. Only {@code write} and {@code demo} define commands that write. */
public interface RedisCommand {
    List<String> words();

    /** The name in an ACL rule, such as {@code memory|usage}. */
    default String aclName() {
        return String.join("|", words()).toLowerCase(Locale.ROOT);
    }
}
