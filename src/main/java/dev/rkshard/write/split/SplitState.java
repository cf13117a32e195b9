package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import dev.rkshard.write.compare.WritePattern;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the split of one collection has come. It is kept in the cluster, so that any machine can carry on.
 *
 * @param digest of the pieces when a copy last found them equal to the source, or of each as an abort checked it; else empty
 * @param copiedExpiry the source's expiry when the copy ended
 * @param patterns what retire saw of the application
 * @param isOverdue whether the source is retired, and would have expired by now
 * @param onlyBegun whether no copy has started yet
 * @param unchecked whether the source is retired without proof that nobody wrote it after the comparison
 */
public record SplitState(
        Phase phase,
        String digest,
        @Nullable Long copiedExpiry,
        Set<WritePattern> patterns,
        boolean isOverdue,
        boolean onlyBegun,
        boolean unchecked) {
    private static final List<String> FIELDS =
            List.of("plan", "phase", "digest", "copiedExpiry", "habits", "unchecked", "expiry", "onlyBegun");

    /** The names are stored. */
    public enum Phase {
        NONE,
        COPYING,
        COPIED,
        RETIRED,
        ABORTING
    }

    /** Refuses the state of another plan. Where the state is lost, a retired key still shows how far the split had come. */
    public static SplitState read(KeyClient masters, SplitKey key, String planId) {
        List<Reply> replies = masters.call(Request.on(key.state(), ReadCommand.HMGET, FIELDS.toArray()))
                .asList();
        UnaryOperator<String> field = name -> {
            Reply reply = replies.get(FIELDS.indexOf(name));
            return reply.isNil() ? "" : reply.asText();
        };
        if (!field.apply("plan").isEmpty() && !field.apply("plan").equals(planId)) {
            throw Failure.refused("Another plan is being carried out on " + key + ". Finish or abort that one first. "
                    + "Its state is in " + key.state().abbreviated() + ".");
        }
        if (field.apply("phase").isEmpty()) {
            boolean retired = masters.call(Request.on(key.retired(), ReadCommand.TYPE))
                    .asText()
                    .equals(key.type().name());
            return new SplitState(retired ? Phase.RETIRED : Phase.NONE, "", null, Set.of(), false, false, retired);
        }
        Phase phase = Arrays.stream(Phase.values())
                .filter(known -> known.name().equals(field.apply("phase")))
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        key.state().abbreviated() + " holds a state that this version of rkshard does not know."));
        boolean retired = phase == Phase.RETIRED;
        Long expiry = number(field.apply("expiry"));
        return new SplitState(
                phase,
                field.apply("digest"),
                number(field.apply("copiedExpiry")),
                WritePattern.parse(retired ? field.apply("habits") : ""),
                retired && expiry != null && expiry >= 0 && expiry < Expiries.now(masters, key.state()),
                field.apply("onlyBegun").equals("true"),
                field.apply("unchecked").equals("true"));
    }

    private static @Nullable Long number(String field) {
        return field.matches("-?\\d{1,18}") ? Long.valueOf(field) : null;
    }

    /** Moves on and stores these fields and values, unless another process has moved on since this state was read. */
    public void advance(Split split, SplitKey key, Phase next, Object... fields) {
        advance(split, key, phase, next, fields);
    }

    public static void advance(Split split, SplitKey key, Phase expected, Phase next, Object... fields) {
        Object[] arguments = Stream.concat(Stream.of(split.planId(), expected, next), Arrays.stream(fields))
                .toArray();
        if (split.eval(Scripts.ADVANCE, List.of(key.state()), arguments) == 0) {
            throw overtaken(key);
        }
    }

    /** After a pass that found the layouts equal. */
    public static void finishCopy(Split split, SplitKey key, PassResult pass) {
        long expiry = new Expiries(split, key).ofSource();
        advance(split, key, pass.phase(), Phase.COPIED, "digest", pass.digest(), "copiedExpiry", expiry);
    }

    /** The pieces are being filled or removed, so what they lack says nothing. */
    public boolean isUnfinished() {
        return phase == Phase.COPYING || phase == Phase.ABORTING;
    }

    public static Failure overtaken(SplitKey key) {
        return Failure.refused("The state of the split of " + key + " changed meanwhile, through another rkshard split "
                + "or a failover. Run this command again.");
    }
}
