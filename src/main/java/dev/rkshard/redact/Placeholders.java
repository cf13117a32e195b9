package dev.rkshard.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import javax.crypto.KeyGenerator;
import javax.crypto.Mac;

/**
 * What stands in for secrets: equal for equal ones, different for different ones, and of no use in guessing them, since
 * it is a hash under a random key that is never stored.
 */
final class Placeholders {
    static final String MARK = "#";

    /** No vowels, so that none spells a word. */
    private static final String LETTERS = "bcdfghjkmnpqrstvwxz";

    private static final int BRIEF = 5;
    /** 68 bits: no two of a billion secrets are likely to agree. */
    private static final int FULL = 16;

    private final Mac mac;
    private final Map<String, String> briefBySecret = new HashMap<>();
    private final Set<String> taken = new HashSet<>();

    Placeholders() {
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(KeyGenerator.getInstance("HmacSHA256").generateKey());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Remembers nothing, so it serves any number of secrets. */
    String full(String secret) {
        ByteBuffer hash = ByteBuffer.wrap(mac.doFinal(secret.getBytes(ISO_8859_1)));
        StringBuilder letters = new StringBuilder(MARK);
        for (int i = 0; i < FULL; i++) {
            letters.append(LETTERS.charAt(hash.getChar() % LETTERS.length()));
        }
        return letters.toString();
    }

    /** The shortest start of {@link #full} that no other secret has been given. */
    String brief(String secret) {
        return briefBySecret.computeIfAbsent(secret, unused -> {
            String full = full(secret);
            int length = MARK.length() + BRIEF;
            while (!taken.add(full.substring(0, length))) {
                length++;
            }
            return full.substring(0, length);
        });
    }

    /** Those that were given a brief placeholder. */
    Set<String> secrets() {
        return briefBySecret.keySet();
    }
}
