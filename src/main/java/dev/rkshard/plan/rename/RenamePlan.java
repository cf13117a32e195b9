package dev.rkshard.plan.rename;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.plan.Outcome;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What giving keys other names would do.
 *
 * @param sampled whether the bytes of the keys that keep their names are estimated from a sample
 * @param nearMisses keys that keep their names only because a part would have to hold a colon or brace
 * @param crossSlot null where no request for a renamed key was read
 * @param breaks what the new names would do to libraries that own some of the keys
 */
public record RenamePlan(
        int schemaVersion,
        String kind,
        Instant scannedAt,
        boolean sampled,
        List<Rule> renames,
        long nearMisses,
        @Nullable KeyName nearMissExample,
        List<Outcome.Master> shards,
        Outcome.Change bytes,
        Outcome.@Nullable Change requests,
        Outcome.@Nullable Change cpu,
        Collisions collisions,
        @Nullable CrossSlot crossSlot,
        List<String> breaks) {

    /** One pair of pattern and template, and the keys that it renames. */
    public record Rule(
            KeyPattern from,
            String to,
            long keys,
            long bytes,
            long keysChangingSlot,
            @Nullable Key example) {}

    /** A key before and after. */
    public record Key(KeyName key, int slot, KeyName newKey, int newSlot) {
        static Key of(KeyName key, KeyName newKey) {
            return new Key(key.abbreviated(), key.slot(), newKey.abbreviated(), newKey.slot());
        }
    }

    /**
     * Names that more than one key would have.
     *
     * @param names how many; an estimate unless {@code checkedShare} is 1
     */
    public record Collisions(long names, double checkedShare, List<Collision> examples) {}

    /**
     * One such name.
     *
     * @param from one of the keys that would get it, if known
     * @param exists whether a key has it now and keeps it
     */
    public record Collision(KeyName name, int db, @Nullable KeyName from, boolean exists) {}

    /**
     * The check of operations that use several keys at once.
     *
     * @param sampledRequests the requests that were read
     * @param renamedRequests about how many of those were for renamed keys
     * @param operations how many of those used several keys
     * @param examples how many of these were kept and run through the new names
     * @param unsampledShards masters whose traffic was not read
     * @param broken the kinds that work today and would fail with CROSSSLOT
     * @param spanningAlready operations that span slots before and after, as a standalone server allows
     */
    public record CrossSlot(
            long sampledRequests,
            long renamedRequests,
            @Nullable Double windowSeconds,
            long operations,
            long examples,
            List<String> unsampledShards,
            List<Broken> broken,
            long spanningAlready) {}

    /**
     * One kind of operation that would fail.
     *
     * @param operation "multi", "script" or the command's name
     * @param observed how many were sampled
     * @param example two keys of one of them that would part
     */
    public record Broken(
            String operation, List<KeyPattern> patterns, long observed, double perSec, List<Key> example) {}

    public Outcome outcome() {
        return new Outcome(shards, bytes, requests, cpu);
    }
}
