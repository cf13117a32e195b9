package dev.rkshard.tally;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeySample;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aggregates one shard's keys in bounded memory. Not thread-safe: each shard has its own, so the hot loop takes no lock. */
public final class Tally {
    private static final long COLD_AFTER_SECONDS = Duration.ofDays(1).toSeconds();
    /** Enough to name the type of a pattern that the weighted sample would miss. */
    private static final int DETAILS_PER_PATTERN = 3;
    /** Table rows for all shards together. */
    private static final int ROWS = 12_288;

    private final String shard;
    private final Limits limits;
    private final double lowestLimit;
    final SlotTotals slots = new SlotTotals();
    final PatternTable patterns;
    final TagTable tags;
    final TopKeys largest;
    final TopKeys mostUsed;
    final List<BudgetTally> budgets;
    final Map<KeyId, KeySize> refined = new HashMap<>();
    private long sizedKeys;

    /** Null unless its keys are a sample. */
    private @Nullable Extrapolation whole;

    /** With more shards at once, each gets smaller tables. */
    public Tally(String shard, TallySettings settings, int shards) {
        this.shard = shard;
        this.limits = settings.limits();
        this.lowestLimit = limits.lowestSizeLimit();
        int rows = Integer.highestOneBit(Math.max(512, Math.min(4096, ROWS / Math.max(1, shards))));
        patterns = new PatternTable(rows);
        tags = new TagTable(rows, settings.busyTags(), slots);
        largest = new TopKeys(settings.top(), Tally::bulk);
        mostUsed = new TopKeys(settings.top(), KeySample::lfu);
        budgets = settings.budgets().stream().map(BudgetTally::new).toList();
    }

    /** Bytes, or where they are unknown the length. */
    static double bulk(KeySample sample) {
        KeySize size = sample.size();
        return (double) (size.bytes() != null ? size.weight() : requireNonNullElse(size.elements(), 0L));
    }

    /** Unused for a day, or with an LFU counter that has decayed to nothing. */
    static boolean isCold(KeySample sample) {
        return sample.idleSeconds() >= COLD_AFTER_SECONDS || sample.lfu() == 0;
    }

    /**
     * Counts a key. Returns true if its type is unknown and its pattern has hardly any known types yet.
     *
     * @param detailWeight how many keys its type and TTL stand for, if it has them: 1 unless they were sampled
     */
    public boolean add(KeySample sample, double detailWeight) {
        KeySize size = sample.size();
        int slot = sample.slot();
        long weight = size.weight();
        sizedKeys += size.bytes() == null ? 0 : 1;
        slots.add(slot, weight);
        largest.offer(sample);
        if (sample.lfu() != KeySample.UNKNOWN) {
            mostUsed.offer(sample);
        }

        for (int i = 0; i < budgets.size(); i++) {
            if (budgets.get(i).covers(sample.key())) {
                budgets.get(i).add(sample);
            }
        }
        PatternTotals pattern = patterns.totalsOf(sample.key());
        pattern.add(sample);
        if (patterns.lastKeyMayHaveTag()) {
            tags.add(sample);
        }
        if ((weight > lowestLimit || (size.elements() != null && size.elements() > lowestLimit))
                && limits.excess(size) > 1) {
            pattern.addOversized(sample, limits);
        }
        if (size.groups() != null) {
            pattern.addGroups(sample, limits);
        }
        if (size.type() != null) {
            pattern.addDetail(size, detailWeight, detailWeight > 1);
            return false;
        }
        return pattern.keys() <= DETAILS_PER_PATTERN && pattern.detailedKeys() < DETAILS_PER_PATTERN;
    }

    /** Comes before the first key of a sample that does not have them all. */
    public void markAsSample() {
        whole = new Extrapolation(false);
    }

    boolean isSample() {
        return whole != null;
    }

    /** Counts a key that stands for others of its stratum. */
    public void addDrawn(KeySample sample, double detailWeight, Stratum from) {
        add(sample, detailWeight * from.weight());
        if (whole != null) {
            whole.add(sample.size().weight(), from);
            extrapolations(sample).forEach(group -> group.add(sample.size().weight(), from));
        }
    }

    /** Counts a key of a sample as itself alone, though others like it may hold so many bytes. */
    public void addSingle(KeySample sample, double doubtBytes) {
        add(sample, 1);
        extrapolations(sample).forEach(group -> group.addDoubt(doubtBytes));
    }

    private List<Extrapolation> extrapolations(KeySample sample) {
        Extrapolation pattern = patterns.totalsOf(sample.key()).extrapolation();
        TagTable.Group tag = patterns.lastKeyMayHaveTag() ? tags.groupOf(sample.key()) : null;
        return tag == null ? List.of(pattern) : List.of(pattern, tag.extrapolation());
    }

    /** Of the bytes that a sample was scaled up to, at 95%. */
    public long samplingError() {
        return whole == null ? 0 : whole.samplingError();
    }

    /** Adds the type and TTL of a key that {@link #add} asked about. */
    public void addDetail(KeyName key, KeySize size) {
        patterns.totalsOf(key).addDetail(size, 1, true);
    }

    /** Records that a collection may be over a budget's length, but could not be asked. */
    public void addUnknownLength(KeyName key) {
        budgets.stream().filter(budget -> budget.covers(key)).forEach(BudgetTally::addUnknownLength);
    }

    /** The budgets that this key falls under. */
    public List<Budget> budgetsOf(KeyName key) {
        return budgets.isEmpty()
                ? List.of()
                : budgets.stream()
                        .filter(budget -> budget.covers(key))
                        .map(BudgetTally::budget)
                        .toList();
    }

    /** The keys that a report may name. */
    public List<KeySample> listedKeys() {
        return Stream.concat(largest.sorted().stream(), mostUsed.sorted().stream())
                .toList();
    }

    /** Records more about a listed key, without changing any sum. */
    public void refine(KeySample sample) {
        refined.put(sample.id(), sample.size());
    }

    public String shard() {
        return shard;
    }

    public long keys() {
        return slots.keys;
    }

    /** Null if there are keys and none of them could be sized. */
    public @Nullable Long bytes() {
        return slots.keys > 0 && sizedKeys == 0 ? null : slots.bytes;
    }

    public long keysIn(int slot) {
        return slots.keys(slot);
    }
}
