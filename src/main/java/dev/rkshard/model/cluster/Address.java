package dev.rkshard.model.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a server listens. */
public record Address(String host, int port) {
    public static final int DEFAULT_PORT = 6379;

    /** Reads {@code host}, {@code host:port}, {@code [v6]} or {@code [v6]:port}; bare IPv6 ends in its port. */
    public static Address parse(String text) {
        Matcher match = Pattern.compile(
                        "(?:\\[([\\p{XDigit}:.]+(?:%\\w+)?)]|([\\w.-]+)|([\\p{XDigit}:.]*:[\\p{XDigit}.]+)(?=:\\d+$))(?::(\\d{1,5}))?")
                .matcher(text.strip());
        int port = !match.matches() ? 0 : match.group(4) == null ? DEFAULT_PORT : Integer.parseInt(match.group(4));
        if (port < 1 || port > 65535) {
            // The text is not repeated: a mistyped address may hold a password.
            throw Failure.usage("An address must be HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535.");
        }
        return new Address(
                requireNonNullElse(match.group(1), match.group(2) != null ? match.group(2) : match.group(3)), port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
