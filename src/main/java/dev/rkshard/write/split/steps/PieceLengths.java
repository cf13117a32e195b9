package dev.rkshard.write.split.steps;

import dev.rkshard.base.Failure;
import dev.rkshard.redis.Reply;
import dev.rkshard.write.split.Split;
import dev.rkshard.write.split.SplitKey;
import java.util.List;

/** How long the pieces were before they were compared. One may be lost afterwards, while a step waits or asks. */
record PieceLengths(Split split, SplitKey key, List<Reply> lengths) {
    static PieceLengths now(Split split, SplitKey key) {
        return new PieceLengths(split, key, split.ask(key.pieces(), key.lengthCommand()));
    }

    void requireNoneShrank(String outcome) {
        List<Reply> now = now(split, key).lengths;
        for (int i = 0; i < now.size(); i++) {
            if (2 * now.get(i).asLong() < lengths.get(i).asLong()) {
                throw Failure.refused(outcome + " " + key.piece(i).abbreviated()
                        + " has just lost most of its members. Run this again to compare it.");
            }
        }
    }
}
