package dev.rkshard.model.survey;

import org.jspecify.annotations.Nullable;

/**
 * How far the keys and bytes of a pattern or tag in a triage can be trusted.
 *
 * @param sampledKeys how many of its keys were seen; null unless its figures come from a sample
 * @param bytesError the 95% sampling error; null if too few keys were seen to scale them up
 */
public record Margin(@Nullable Long sampledKeys, @Nullable Long bytesError) {
    public static final Margin NONE = new Margin(null, null);

    /** Whether figures with so many keys are only those that were seen. */
    public boolean isLowerBound(@Nullable Long keys) {
        return sampledKeys != null && bytesError == null && sampledKeys.equals(keys);
    }

    public boolean isScaled(@Nullable Long keys) {
        return sampledKeys != null && !isLowerBound(keys);
    }
}
