package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.Arrays;
import java.util.List;

/**
 * How far the split of one collection has come. It is kept in the cluster, so that any machine can carry on.
 *
 * @param digest of the pieces when a copy last found them equal to the source; empty if none has
 */
record SplitState(Phase phase, String digest) {
    /** The names are stored. */
    enum Phase {
        NONE,
        COPYING,
        COPIED,
        RETIRED,
        ABORTING
    }

    /** Refuses the state of another plan. */
    static SplitState read(Masters masters, SplitKey key, String planId) {
        List<String> fields =
                masters.call(Request.on(key.state(), ReadCommand.HMGET, "plan", "phase", "digest")).asList().stream()
                        .map(field -> field.isNil() ? "" : field.asText())
                        .toList();
        if (!fields.get(0).isEmpty() && !fields.get(0).equals(planId)) {
            throw Failure.refused("Another plan is being carried out on " + key + ". Finish or abort that one first. "
                    + "Its state is in " + key.state().abbreviated() + ".");
        }
        Phase phase = Arrays.stream(Phase.values())
                .filter(known -> known.name().equals(fields.get(1).isEmpty() ? "NONE" : fields.get(1)))
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        key.state().abbreviated() + " holds a state that this version of rkshard does not know."));
        return new SplitState(phase, fields.get(2));
    }

    /** Moves on, unless another process has done so since this state was read. */
    SplitState advance(Masters masters, SplitKey key, String planId, Phase next, String newDigest) {
        Reply done =
                masters.call(Request.script(Scripts.ADVANCE, List.of(key.state()), planId, phase, next, newDigest));
        if (done.asLong() == 0) {
            throw overtaken(key);
        }
        return new SplitState(next, newDigest);
    }

    static Failure overtaken(SplitKey key) {
        return Failure.refused("The state of the split of " + key + " changed meanwhile, through another rkshard split "
                + "or a failover. Run this command again.");
    }
}
