package dev.rkshard.scan;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.LargestValue;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Notes each shard's largest value as the keys pass on to another listener. */
public final class LargestValues implements KeyListener {
    private static final long SMALL_KEY_BYTES = 64 * Units.KIB;
    /** An ordinary element, with what the server spends on keeping it. */
    private static final int SMALL_ELEMENT_BYTES = 200;
    /** Less than this may just be elements that are a little larger. */
    private static final long TELLING_EXCESS = Units.MIB;

    private final KeyListener next;
    private final Map<String, LargestValue> largest = new ConcurrentHashMap<>();

    LargestValues(KeyListener next) {
        this.next = next;
    }

    @Override
    public void key(String shard, KeySample sample) {
        if (sample.size().weight() > SMALL_KEY_BYTES) {
            largest.merge(shard, within(sample), LargestValue::max);
        }
        next.key(shard, sample);
    }

    /** The largest value that this key may hold. */
    public static LargestValue within(KeySample sample) {
        KeySize size = sample.size();
        if (size.weight() <= SMALL_KEY_BYTES) {
            return LargestValue.NONE;
        }
        if (KeyType.STRING.equals(size.type())) {
            long length = requireNonNullElse(size.elements(), size.weight());
            return new LargestValue(length, length);
        }
        long elements = requireNonNullElse(size.elements(), 0L);
        long excess = size.weightWithoutGroups() - elements * SMALL_ELEMENT_BYTES;
        if (excess < TELLING_EXCESS) {
            return LargestValue.NONE;
        }
        // A large value would have made a sample of a few elements come out far too high, or far too low.
        boolean alike = size.exact()
                && size.type() != null
                && size.type().isSplittable()
                && sample.sampledBytes() != KeySample.UNKNOWN
                && elements >= 4 * KeySizer.FIRST_SAMPLES
                && Math.abs(size.weight() - sample.sampledBytes()) < TELLING_EXCESS;
        return new LargestValue(0, alike ? size.weight() / elements : excess);
    }

    @Override
    public void sighted(String shard, KeySample sample) {
        next.sighted(shard, sample);
    }

    @Override
    public void discard(String shard) {
        largest.remove(shard);
        next.discard(shard);
    }

    /** For the shards of which the survey sized every key. */
    Map<String, LargestValue> of(Survey survey) {
        return survey.shards().stream()
                .filter(shard -> survey.scope().covers(shard.slotRanges())
                        && shard.status() == ShardStats.Status.COMPLETE
                        && shard.coverage().unmeasuredKeys() == 0)
                .map(ShardStats::shard)
                .collect(Collectors.toMap(
                        shard -> shard, shard -> largest.getOrDefault(shard, LargestValue.NONE), LargestValue::max));
    }
}
