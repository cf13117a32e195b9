package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A way to tell whether anybody reads keys. */
public interface ReadWatch {
    /**
     * Watches for this long, and throws a refusal if a key is used. Returns null if none was, and else why it could not
     * have told.
     */
    @Nullable
    String watch(List<KeyName> keys, Duration time);

    static Failure inUse(KeyName key, String node) {
        return Failure.refused(key.abbreviated() + " is still in use on " + node
                + ", so it was not retired. Move every reader and writer to the pieces first.");
    }
}
