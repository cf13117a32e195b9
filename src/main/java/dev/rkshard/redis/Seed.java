package dev.rkshard.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Address;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A node to start from, with what its URL says of logging in. */
public record Seed(Address address, boolean tls, Credentials credentials) {
    private static final Pattern URL = Pattern.compile("(?i)(?:redis|valkey)(s?)://(?:(.*)@)?([^/@]*)(?:/\\d*)?");

    /** Reads addresses and {@code redis://} or {@code rediss://} URLs, separated by commas. */
    public static List<Seed> parseAll(String text) {
        // A comma inside a URL's password separates nothing.
        Matcher item =
                Pattern.compile("\\s*(\\w+://(?:(?:(?!://).)*@)?[^,]*|[^,]+)").matcher(text);
        List<Seed> seeds = item.results()
                .map(match -> match.group(1))
                .filter(seed -> !seed.isBlank())
                .map(seed -> parse(seed.strip()))
                .toList();
        if (seeds.isEmpty()) {
            throw Failure.usage("--cluster needs the address of a node, such as 10.0.0.1:7001.");
        }
        return seeds;
    }

    private static Seed parse(String text) {
        if (!text.contains("://")) {
            return new Seed(Address.parse(text), false, Credentials.NONE);
        }
        Matcher url = URL.matcher(text);
        if (!url.matches()) {
            throw Failure.usage("A URL must look like redis://USER:PASSWORD@HOST:PORT, or rediss:// for TLS.");
        }
        return new Seed(
                Address.parse(url.group(3)),
                !url.group(1).isEmpty(),
                url.group(2) == null ? Credentials.NONE : login(url.group(2)));
    }

    /** As for redis-cli, a login without a colon is a password. */
    private static Credentials login(String text) {
        int colon = text.indexOf(':');
        return new Credentials(decode(text.substring(0, Math.max(0, colon))), decode(text.substring(colon + 1)));
    }

    private static @Nullable String decode(String text) {
        try {
            return text.isEmpty() ? null : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            // The cause is left out because it quotes the password.
            throw Failure.usage("The login in a URL has a % that starts no escape: write it as %25.");
        }
    }
}
