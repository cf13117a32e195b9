package dev.rkshard.write.split;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.write.compare.WritePattern;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far the split of one collection has come. It is kept in the cluster, so that any machine can carry on. */
record SplitState(Split split, SplitKey key, Phase phase, Map<String, String> fields) {
    private static final List<String> FIELDS = List.of(
            "plan",
            "phase",
            "digest",
            "copying",
            "copiedExpiry",
            "habits",
            "unchecked",
            "expiry",
            "onlyBegun",
            "otherTexts");

    /** The names are stored. */
    enum Phase {
        NONE,
        COPYING,
        COPIED,
        RETIRED,
        ABORTING
    }

    /** Refuses the state of another plan. Where the state is lost, a retired key still shows how far the split had come. */
    static SplitState read(Split split, SplitKey key) {
        Reply stored = split.client.call(key.state(), ReadCommand.HMGET, FIELDS.toArray());
        Map<String, String> fields = new HashMap<>();
        for (Reply value : stored.asList()) {
            fields.put(FIELDS.get(fields.size()), value.isNil() ? "" : value.asText());
        }
        if (!List.of("", split.planId()).contains(fields.get("plan"))) {
            throw Failure.refused("Another plan is being carried out on " + key + ". Finish or abort that one first. "
                    + "Its state is in " + key.state().abbreviated() + ".");
        }
        if ("".equals(fields.get("phase"))) {
            return split.typeOf(key.retired()).equals(key.type().name())
                    ? new SplitState(split, key, Phase.RETIRED, Map.of("unchecked", "true"))
                    : new SplitState(split, key, Phase.NONE, Map.of());
        }
        Phase phase = Arrays.stream(Phase.values())
                .filter(known -> known.name().equals(fields.get("phase")))
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        key.state().abbreviated() + " holds a state that this version of rkshard does not know."));
        return new SplitState(split, key, phase, fields);
    }

    private String text(String field) {
        return fields.getOrDefault(field, "");
    }

    private @Nullable Long number(String field) {
        return text(field).matches("-?\\d{1,18}") ? Long.valueOf(text(field)) : null;
    }

    /** Whether the pieces are just as a copy or an abort left them, so that they hold no write of the application's. */
    boolean accountsFor(PieceDigests now) {
        return now.addUpTo(text("digest"))
                || (phase == Phase.COPYING && now.areAmong(text("copying"), false))
                || (phase == Phase.ABORTING && now.areAmong(text("digest"), true));
    }

    /** Whether a copy has finished, or an abort has checked the pieces. */
    boolean hasDigest() {
        return !text("digest").isEmpty();
    }

    /** Whether a copy has started, and noted its writes. That of the first release noted none. */
    boolean notesWrites() {
        return phase == Phase.COPYING && !text("copying").isEmpty();
    }

    /** Whether the last copy began with fewer {@link PassResult#otherTexts} than this. */
    boolean hadFewerOtherTexts(long now) {
        return now > requireNonNullElse(number("otherTexts"), now);
    }

    /** Whether no copy has started yet. */
    boolean onlyBegun() {
        return text("onlyBegun").equals("true");
    }

    /** The source's expiry when a copy last gave it to the pieces. */
    @Nullable
    Long copiedExpiry() {
        return number("copiedExpiry");
    }

    /** Whether the source is retired without proof that nobody wrote it after the comparison. */
    boolean unchecked() {
        return text("unchecked").equals("true");
    }

    /** What retire saw of the application. */
    Set<WritePattern> patterns() {
        return WritePattern.parse(phase == Phase.RETIRED ? text("habits") : "");
    }

    /** Whether the source is retired, and would have expired by now. */
    boolean isOverdue() {
        Long expiry = phase == Phase.RETIRED ? number("expiry") : null;
        return expiry != null && expiry >= 0 && expiry < new Expiries(split, key).now();
    }

    /** Moves on and stores these fields and values, unless another process has moved elsewhere since this state was read. */
    void advance(Phase next, Object... fields) {
        Object[] arguments = Stream.concat(Stream.of(split.planId(), phase, next), Arrays.stream(fields))
                .toArray();
        if (split.eval(Scripts.ADVANCE, List.of(key.state()), arguments) == 0) {
            throw overtaken(key);
        }
    }

    void startCopy(PieceDigests digests, long otherTexts) {
        long expiry = new Expiries(split, key).ofSource();
        advance(
                Phase.COPYING,
                "onlyBegun",
                false,
                "copying",
                digests.format(),
                "copiedExpiry",
                expiry,
                "otherTexts",
                otherTexts);
    }

    /** After a pass that found the layouts equal. */
    void finishCopy(PieceDigests digests) {
        advance(Phase.COPIED, "digest", digests.total(), "copiedExpiry", new Expiries(split, key).ofSource());
    }

    /** After a comparison of the retired source. Refuses if it is no longer retired. */
    static void vouchForRetired(Split split, SplitKey key) {
        new SplitState(split, key, Phase.RETIRED, Map.of()).advance(Phase.RETIRED, "unchecked", false);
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
