package dev.rkshard.heat.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An entry of SLOWLOG or of Valkey's COMMANDLOG.
 *
 * @param amount microseconds, or bytes in the log of large requests
 * @param arguments the command's name and arguments, as far as the log keeps them
 * @param address of the client; empty if the log has none
 */
public record LoggedCommand(
        long id, long epochSecond, long amount, List<byte[]> arguments, String address, String clientName) {
    /** The log cuts longer arguments. */
    public static final int LONGEST_ARGUMENT = 128;

    private static final int MOST_ENTRIES = 128;
    private static final Pattern CUT = Pattern.compile("\\.\\.\\. \\((\\d{1,12}) more (bytes|arguments)\\)$");
    private static final int LEAST_ARGUMENT_BYTES = 8;

    /** Null where the log is denied, or no entry has a known shape. */
    public static @Nullable List<LoggedCommand> slow(NodeConnection connection) {
        return slow(connection, MOST_ENTRIES);
    }

    public static @Nullable List<LoggedCommand> slow(NodeConnection connection, int newest) {
        return entries(connection.call(ReadCommand.SLOWLOG_GET, newest));
    }

    /** Null where the log is missing or denied. */
    public static @Nullable List<LoggedCommand> largeReplies(NodeConnection connection) {
        return entries(connection.call(ReadCommand.COMMANDLOG_GET, MOST_ENTRIES, "large-reply"));
    }

    /** Below 0 for a log without entries. */
    public static long newestId(@Nullable List<LoggedCommand> log) {
        return log == null
                ? -1
                : log.stream().mapToLong(LoggedCommand::id).max().orElse(-1);
    }

    /** Whether rkshard sent it. */
    public boolean own() {
        return clientName.equals(Connector.CLIENT_NAME);
    }

    /** Null where the log is missing or denied. */
    public static @Nullable List<LoggedCommand> largeRequests(NodeConnection connection) {
        return entries(connection.call(ReadCommand.COMMANDLOG_GET, MOST_ENTRIES, "large-request"));
    }

    private static @Nullable List<LoggedCommand> entries(Reply reply) {
        if (!(reply.value() instanceof List<?> all)) {
            return null;
        }
        List<LoggedCommand> entries = reply.asList().stream()
                .map(LoggedCommand::of)
                .filter(Objects::nonNull)
                .toList();
        return entries.isEmpty() && !all.isEmpty()
                ? null
                : IntStream.range(0, entries.size())
                        .mapToObj(i -> i == 0 ? entries.get(i) : entries.get(i).loggedBefore(entries.get(i - 1)))
                        .toList();
    }

    /** Redis logs what a script ran without a sender, just before the script. Ours names that command in its arguments. */
    private LoggedCommand loggedBefore(LoggedCommand next) {
        boolean ranByOurScript = next.own()
                && CommandTable.runsScript(next.name())
                && next.arguments.stream().anyMatch(word -> Arrays.equals(word, arguments.get(0)));
        return ranByOurScript ? new LoggedCommand(id, epochSecond, amount, arguments, address, next.clientName) : this;
    }

    /** Redis Enterprise puts a string before the arguments, so they are found by their shape. */
    private static @Nullable LoggedCommand of(Reply entry) {
        if (!(entry.value() instanceof List<?> fields)
                || fields.size() < 4
                || !(fields.get(0) instanceof Long id)
                || !(fields.get(1) instanceof Long time)
                || !(fields.get(2) instanceof Long amount)) {
            return null;
        }
        for (int i = 3; i < fields.size(); i++) {
            if (fields.get(i) instanceof List<?> words
                    && !words.isEmpty()
                    && words.stream().allMatch(byte[].class::isInstance)) {
                return new LoggedCommand(
                        id,
                        time,
                        amount,
                        words.stream().map(byte[].class::cast).toList(),
                        text(fields, i + 1),
                        text(fields, i + 2));
            }
        }
        return null;
    }

    private static String text(List<?> fields, int index) {
        return index < fields.size() && fields.get(index) instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    }

    /** The time to compare entries with: by the server's own clock, where it tells. */
    public static long now(ServerInfo info) {
        return (long) (requireNonNullElse(info.number("server_time_usec"), System.currentTimeMillis() * 1e3) / 1e6);
    }

    public String name() {
        return CommandTable.lowerCase(arguments.get(0));
    }

    /** Null if it has none, or the log has cut its name. */
    public @Nullable KeyName firstKey(CommandTable commands) {
        CommandTable.Entry command = commands.find(name(), arguments);
        return command == null
                ? null
                : command.keys(arguments).stream()
                        .findFirst()
                        .filter(key -> key.length() <= LONGEST_ARGUMENT)
                        .orElse(null);
    }

    /** The least that the request can have weighed, going by what the log says it cut off. */
    public long leastBytes() {
        long bytes = 0;
        for (byte[] argument : arguments) {
            Matcher cut = CUT.matcher(new String(argument, ISO_8859_1));
            bytes += argument.length;
            if (cut.find()) {
                bytes += Long.parseLong(cut.group(1)) * (cut.group(2).equals("bytes") ? 1 : LEAST_ARGUMENT_BYTES);
            }
        }
        return bytes;
    }
}
