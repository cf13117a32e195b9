package dev.rkshard.write.split;

import dev.rkshard.model.Cancellation;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges a member that never stands still, from many quick readings of source, piece and source again. A right piece
 * holds what the source has just held. It is never ahead, as it is when an increment in flight was both copied and applied.
 */
final class Trail {
    private static final int READINGS = 24;
    private static final Duration BETWEEN_READINGS = Duration.ofMillis(2);

    private final Spot spot;
    private final Values values;
    private @Nullable Double lastNumber;
    private Look last;
    private int matches;
    private int calm;
    private int calmMatches;
    private boolean rose;
    private boolean fell;
    private boolean above;
    private boolean below;

    /** {@code earlier} is the source's value of a while ago, if that was a number. */
    Trail(Spot spot, @Nullable Double earlier, Values values) {
        this.spot = spot;
        this.values = values;
        this.lastNumber = earlier;
        this.last = new Look(spot, null, null);
    }

    static void follow(List<Trail> trails, Values values, Cancellation cancellation) {
        List<Spot> spots = trails.stream().map(trail -> trail.spot).toList();
        for (int reading = 0; reading < READINGS && !spots.isEmpty(); reading++) {
            List<@Nullable Value> before = values.inSource(spots);
            List<Look> looks = values.look(spots);
            for (int i = 0; i < looks.size(); i++) {
                trails.get(i).add(before.get(i), looks.get(i));
            }
            cancellation.sleep(BETWEEN_READINGS);
        }
    }

    private void add(@Nullable Value before, Look look) {
        last = look;
        boolean match = values.agree(look) || values.same(before, look.piece());
        if (values.same(before, look.source())) {
            calm++;
            calmMatches += match ? 1 : 0;
        }
        Double first = numberOf(before);
        Double piece = numberOf(look.piece());
        Double second = numberOf(look.source());
        if (first != null && piece != null && second != null) {
            move(first);
            move(second);
            above |= piece > Math.max(first, second);
            below |= piece < Math.min(first, second);
            match |= piece > Math.min(first, second) && piece < Math.max(first, second);
        }
        matches += match ? 1 : 0;
    }

    private void move(double number) {
        rose |= lastNumber != null && number > lastNumber;
        fell |= lastNumber != null && number < lastNumber;
        lastNumber = number;
    }

    private static @Nullable Double numberOf(@Nullable Value value) {
        return value == null ? null : value.number();
    }

    boolean pieceFollows() {
        boolean ahead = rose != fell && (rose ? above : below);
        return !ahead && (calm >= READINGS / 2 ? 2 * calmMatches > calm : matches > 0);
    }

    Look last() {
        return last;
    }
}
