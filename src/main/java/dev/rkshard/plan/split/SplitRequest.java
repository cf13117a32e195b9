package dev.rkshard.plan.split;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.limits.Limits;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of a split.
 *
 * @param shards null to take the count from the limits
 * @param peakOpsPerSec null to take the measured rate
 * @param template null for the default names
 * @param firstNumber the number in the first piece's name; the others follow in steps of the routing's divisor
 */
public record SplitRequest(
        int db,
        @Nullable Integer shards,
        @Nullable Double peakOpsPerSec,
        Routing routing,
        @Nullable KeyPattern template,
        int firstNumber,
        Limits limits) {

    /** Matches every name that a piece of this key, or of a companion, could get, and few others. */
    public Predicate<KeyName> possibleNames(KeyName key) {
        return (template == null ? PieceNameTemplate.defaultFor(key) : new PieceNameTemplate(template)).possibleNames();
    }
}
