package dev.rkshard.model.traffic;

import dev.rkshard.model.keys.Label;
import org.jspecify.annotations.Nullable;

/** The connections that agree in all of this. Null is "none given, or not known". */
public record Client(
        @Nullable Label name,
        @Nullable Label user,
        @Nullable Label library,
        @Nullable Label host) {
    /** What the names of one service's instances have in common: {@code worker-*} for {@code worker-7f9c-x2}. */
    public static Label stem(Label name) {
        return Label.parse(name.toString().replaceFirst("(?<=[-_:.@/])[^-_:.@/\\\\]*\\d.*|(?<=[a-z]{3})\\d+$", "*"));
    }

    /** What to call it. */
    public @Nullable Label label() {
        if (name != null || (user != null && !user.toString().equals("default"))) {
            return name != null ? name : user;
        }
        return library == null || host == null ? host : Label.parse(library + "@" + host);
    }

    /** Null for an empty field. */
    public static @Nullable Label labelOf(String text) {
        return text.isEmpty() ? null : Label.of(text);
    }

    public static @Nullable Label hostOf(String address) {
        return labelOf(address.replaceFirst(":\\d+$", ""));
    }
}
