package dev.rkshard.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Collectors;

/** A command whose one key is all that varies, with the rest encoded once. */
public final class KeyCommand {
    final byte[] beforeKey;
    final byte[] afterKey;

    /** The options are ASCII words that follow the key. */
    public KeyCommand(ReadCommand command, String... options) {
        beforeKey = ("*" + (command.words().size() + 1 + options.length) + "\r\n" + bulkStrings(command.words()) + "$")
                .getBytes(UTF_8);
        afterKey = ("\r\n" + bulkStrings(List.of(options))).getBytes(UTF_8);
    }

    static String bulkStrings(List<String> words) {
        return words.stream()
                .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
                .collect(Collectors.joining());
    }
}
