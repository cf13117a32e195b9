package dev.rkshard.model.survey;

/**
 * What a walk of all its keys tells of the largest single value on a shard, in bytes.
 *
 * @param known the longest string
 * @param possible also counting collections that weigh too much for all their elements to be small
 */
public record LargestValue(long known, long possible) {
    public static final LargestValue NONE = new LargestValue(0, 0);

    public LargestValue max(LargestValue other) {
        return new LargestValue(Math.max(known, other.known), Math.max(possible, other.possible));
    }
}
