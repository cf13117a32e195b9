package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Request;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the split of one collection has come. It is kept in the cluster, so that any machine can carry on.
 *
 * @param digest of the pieces when a copy last found them equal to the source, or of each as an abort checked it; else empty
 * @param copiedExpiry the source's expiry when the copy ended
 * @param habits what retire saw of the application
 * @param isOverdue whether the source is retired, and would have expired by now
 * @param onlyBegun whether no copy has started yet
 * @param unchecked whether the source is retired without proof that nobody wrote it after the comparison
 */
record SplitState(
        Phase phase,
        String digest,
        @Nullable Long copiedExpiry,
        Set<Habit> habits,
        boolean isOverdue,
        boolean onlyBegun,
        boolean unchecked) {
    /** The names are stored. */
    enum Phase {
        NONE,
        COPYING,
        COPIED,
        RETIRED,
        ABORTING
    }

    /** Refuses the state of another plan. Where the state is lost, a retired key still shows how far the split had come. */
    static SplitState read(KeyClient masters, SplitKey key, String planId) {
        List<String> fields = masters
                .call(Request.on(
                        key.state(),
                        ReadCommand.HMGET,
                        "plan",
                        "phase",
                        "digest",
                        "copiedExpiry",
                        "habits",
                        "unchecked",
                        "expiry",
                        "onlyBegun"))
                .asList()
                .stream()
                .map(field -> field.isNil() ? "" : field.asText())
                .toList();
        if (!fields.get(0).isEmpty() && !fields.get(0).equals(planId)) {
            throw Failure.refused("Another plan is being carried out on " + key + ". Finish or abort that one first. "
                    + "Its state is in " + key.state().abbreviated() + ".");
        }
        if (fields.get(1).isEmpty()) {
            boolean retired = masters.call(Request.on(key.retired(), ReadCommand.TYPE))
                    .asText()
                    .equals(key.type().name());
            return new SplitState(retired ? Phase.RETIRED : Phase.NONE, "", null, Set.of(), false, false, retired);
        }
        Phase phase = Arrays.stream(Phase.values())
                .filter(known -> known.name().equals(fields.get(1)))
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        key.state().abbreviated() + " holds a state that this version of rkshard does not know."));
        boolean retired = phase == Phase.RETIRED;
        Long expiry = number(fields.get(6));
        return new SplitState(
                phase,
                fields.get(2),
                number(fields.get(3)),
                Habit.parse(retired ? fields.get(4) : ""),
                retired && expiry != null && expiry >= 0 && expiry < Expiries.now(masters, key.state()),
                fields.get(7).equals("true"),
                fields.get(5).equals("true"));
    }

    private static @Nullable Long number(String field) {
        return field.matches("-?\\d{1,18}") ? Long.valueOf(field) : null;
    }

    /** Moves on and stores these fields and values, unless another process has moved on since this state was read. */
    void advance(Split split, SplitKey key, Phase next, Object... fields) {
        advance(split, key, phase, next, fields);
    }

    static void advance(Split split, SplitKey key, Phase expected, Phase next, Object... fields) {
        Object[] arguments = Stream.concat(Stream.of(split.planId(), expected, next), Arrays.stream(fields))
                .toArray();
        if (split.masters()
                        .call(Scripts.request(Scripts.ADVANCE, List.of(key.state()), arguments))
                        .asLong()
                == 0) {
            throw overtaken(key);
        }
    }

    /** After a pass that found the layouts equal. */
    static void finishCopy(Split split, SplitKey key, Pass pass) {
        advance(
                split,
                key,
                pass.phase(),
                Phase.COPIED,
                "digest",
                pass.digest(),
                "copiedExpiry",
                new Expiries(split, key).ofSource());
    }

    /** The pieces are being filled or removed, so what they lack says nothing. */
    boolean isUnfinished() {
        return phase == Phase.COPYING || phase == Phase.ABORTING;
    }

    static Failure overtaken(SplitKey key) {
        return Failure.refused("The state of the split of " + key + " changed meanwhile, through another rkshard split "
                + "or a failover. Run this command again.");
    }
}
