package dev.rkshard.tally;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.limits.Neglect;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.Margin;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardPattern;
import dev.rkshard.model.traffic.Rates;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The sums for one skeleton, and later for one pattern. */
final class PatternTotals {
    /** How many of a pattern's oversized keys are kept by name. */
    static final int WORST_KEPT = 5;

    private long keys;
    private long sizedKeys;
    private long bytes;
    private KeyName example;
    private long detailedKeys;
    // A pattern has one or two types, and a dump gives one for every key, so a map would only cost time.
    private KeyType[] types = {};
    private double[] typeWeights = {};
    private double ttlWeight;
    private double noTtlWeight;
    /** Of keys that stand only for themselves. All large ones do, so a sample of the small ones must not dilute them. */
    private long knownBytes;

    private long knownNoTtlBytes;
    private double sampledBytes;
    private double sampledNoTtlBytes;
    private long oversizedKeys;
    private long oversizedBytes;
    private @Nullable TopKeys worst;
    private @Nullable NeglectTotals neglect;
    private boolean coldKnown;
    private long coldBytes;

    private @Nullable Extrapolation extrapolation;

    PatternTotals(KeyName example) {
        this.example = example.abbreviated();
    }

    void add(KeySample sample) {
        keys++;
        if (sample.size().bytes() != null) {
            sizedKeys++;
            bytes += sample.size().bytes();
        }
        offerExample(sample.key());
        if (sample.idleSeconds() != KeySample.UNKNOWN || sample.lfu() != KeySample.UNKNOWN) {
            coldKnown = true;
            coldBytes += Tally.isCold(sample) ? sample.size().weight() : 0;
        }
    }

    /** The least name, so that the example does not depend on the order of a scan. */
    private void offerExample(KeyName key) {
        if (key.compareTo(example) < 0) {
            example = key.abbreviated();
        }
    }

    /** A key that was {@code sampled} also tells of the bytes whose TTL was not asked. */
    void addDetail(KeySize size, double weight, boolean sampled) {
        detailedKeys++;
        if (size.type() != null) {
            addType(size.type(), weight);
        }
        if (size.ttlMillis() != null) {
            ttlWeight += weight;
            boolean permanent = size.ttlMillis() == KeySize.NO_TTL;
            noTtlWeight += permanent ? weight : 0;
            if (sampled) {
                sampledBytes += weight * size.weight();
                sampledNoTtlBytes += permanent ? weight * size.weight() : 0;
            } else {
                knownBytes += size.weight();
                knownNoTtlBytes += permanent ? size.weight() : 0;
            }
        }
    }

    private void addType(KeyType type, double weight) {
        int index = 0;
        while (index < types.length && !types[index].name().equals(type.name())) {
            index++;
        }
        if (index == types.length) {
            types = Arrays.copyOf(types, index + 1);
            typeWeights = Arrays.copyOf(typeWeights, index + 1);
            types[index] = type;
        }
        typeWeights[index] += weight;
    }

    void addOversized(KeySample sample, Limits limits) {
        if (worst == null) {
            worst = new TopKeys(WORST_KEPT, key -> limits.excess(key.size()));
        }
        // A repeat from SCAN must not turn one key into a group.
        if (!worst.holds(sample)) {
            oversizedKeys++;
            oversizedBytes += sample.size().weight();
            worst.offer(sample);
        }
    }

    void addGroups(KeySample stream, Limits limits) {
        for (Neglect kind : Neglect.values()) {
            if (kind.counts(stream.size(), limits)) {
                neglect = neglect == null ? new NeglectTotals() : neglect;
                neglect.add(kind, stream);
            }
        }
    }

    /** Takes over the other's figures; it must not be used again. */
    PatternTotals absorb(PatternTotals other) {
        keys += other.keys;
        sizedKeys += other.sizedKeys;
        bytes += other.bytes;
        offerExample(other.example);
        detailedKeys += other.detailedKeys;
        for (int i = 0; i < other.types.length; i++) {
            addType(other.types[i], other.typeWeights[i]);
        }
        ttlWeight += other.ttlWeight;
        noTtlWeight += other.noTtlWeight;
        knownBytes += other.knownBytes;
        knownNoTtlBytes += other.knownNoTtlBytes;
        sampledBytes += other.sampledBytes;
        sampledNoTtlBytes += other.sampledNoTtlBytes;
        oversizedKeys += other.oversizedKeys;
        oversizedBytes += other.oversizedBytes;
        if (worst == null) {
            worst = other.worst;
        } else {
            other.worst().forEach(worst::offer);
        }
        if (neglect == null) {
            neglect = other.neglect;
        } else if (other.neglect != null) {
            neglect.absorb(other.neglect);
        }
        coldKnown |= other.coldKnown;
        coldBytes += other.coldBytes;
        if (other.extrapolation != null) {
            extrapolation().absorb(other.extrapolation);
        }
        return this;
    }

    KeyName example() {
        return example;
    }

    Extrapolation extrapolation() {
        extrapolation = extrapolation == null ? new Extrapolation(false) : extrapolation;
        return extrapolation;
    }

    /** Those that were seen. */
    long keys() {
        return keys;
    }

    long detailedKeys() {
        return detailedKeys;
    }

    List<KeySample> worst() {
        return worst == null ? List.of() : worst.sorted();
    }

    List<KeySample> neglected() {
        return neglect == null ? List.of() : neglect.worst();
    }

    PatternStats stats(KeyPattern pattern, boolean ofSample) {
        double typeWeight = Arrays.stream(typeWeights).sum();
        Map<String, Double> typeShares = new TreeMap<>();
        for (int i = 0; i < types.length; i++) {
            typeShares.put(types[i].name(), typeWeights[i] / typeWeight);
        }
        boolean sized = sizedKeys > 0;
        return new PatternStats(
                pattern,
                example,
                keys + extrapolation().tellingKeys(),
                sized ? bytes + extrapolation().tellingBytes() : null,
                typeShares,
                ttlWeight > 0 ? noTtlWeight / ttlWeight : null,
                noTtlBytes(bytes + extrapolation().tellingBytes()),
                ofSample || detailedKeys < keys,
                oversizedKeys,
                sized ? oversizedBytes : null,
                coldKnown && sized ? coldBytes : null,
                neglect == null ? null : neglect.totals(),
                Rates.UNKNOWN,
                ofSample ? extrapolation().margin(keys, sized) : Margin.NONE);
    }

    ShardPattern on(String shard, @Nullable KeyPattern pattern) {
        // A pattern's draws may lie in many rows, so none is too small to be scaled.
        long allBytes = bytes + Math.round(extrapolation().moreBytes);
        return new ShardPattern(
                shard, pattern, keys + Math.round(extrapolation().moreKeys), allBytes, noTtlBytes(allBytes));
    }

    private @Nullable Long noTtlBytes(long allBytes) {
        if (ttlWeight == 0 || sizedKeys == 0) {
            return null;
        }
        double share = sampledBytes > 0 ? sampledNoTtlBytes / sampledBytes : noTtlWeight / ttlWeight;
        return knownNoTtlBytes + Math.round(share * Math.max(0, allBytes - knownBytes));
    }
}
