package dev.rkshard.plan.split;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.Owner;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The planner's view of the real keys. */
public interface KeySource {
    /** Receives members. */
    interface Sink {
        /** {@code valueLength} is that of a field's value or of a score as text. */
        void member(KeyName member, long valueLength, @Nullable KeyName value);

        /** Whether values and scores should come too, where the source has them. */
        boolean wantsValues();
    }

    /** Gives every member of the collection to a sink. A walk that has to start again takes a new one, and returns the last. */
    <T extends Sink> T walk(SourceKey key, Supplier<T> sinks);

    /** The library that the key belongs to, or null. */
    @Nullable
    Owner ownerOf(SourceKey key);

    /** Those of the names that are in use. */
    Set<KeyName> existing(List<KeyName> names);
}
