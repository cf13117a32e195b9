package dev.rkshard.redis;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A login. Not a record, so that no generated {@code toString} can show the password. */
public final class Credentials {
    public static final Credentials NONE = new Credentials(null, null);

    private final @Nullable String user;
    private final @Nullable String password;

    public Credentials(@Nullable String user, @Nullable String password) {
        this.user = user;
        this.password = password;
    }

    public @Nullable String user() {
        return user;
    }

    @Nullable
    String password() {
        return password;
    }

    /** The words with which MIGRATE logs in on its target. They hold the password, so they go nowhere else. */
    public List<String> forMigrate() {
        if (user != null) {
            return List.of("AUTH2", user, requireNonNullElse(password, ""));
        }
        return password == null ? List.of() : List.of("AUTH", password);
    }

    /** These, with the other's filling any gap. */
    public Credentials or(Credentials other) {
        return new Credentials(user != null ? user : other.user, password != null ? password : other.password);
    }
}
