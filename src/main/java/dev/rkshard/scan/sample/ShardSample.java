package dev.rkshard.scan.sample;

import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.tally.Tally;
import dev.rkshard.tally.TallySettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one shard's sample comes to.
 *
 * @param tally null if the master gave nothing
 * @param slots null if the tally has every key, and so the slots too
 */
record ShardSample(
        ShardStats stats, @Nullable Tally tally, @Nullable List<SlotStats> slots) {
    /** Fewer keys may be missing from an estimate by chance. */
    private static final double NOTABLE_SHARE = 0.05;

    /** So many may come and go while the slots are counted. */
    private static final long FEW_KEYS = 1000;

    private static final double NOTABLY_SHORT = 0.15;

    static ShardSample of(ShardSampler asked, TallySettings settings, int shardCount) {
        if (!asked.answered()) {
            return new ShardSample(
                    stats(asked, ShardStats.Status.UNREACHABLE, null, null, ShardStats.Coverage.NONE, asked.problem()),
                    null,
                    null);
        }
        boolean whole = asked.isWhole();
        Tally tally = new Tally(asked.shard.name(), settings, shardCount);
        if (!whole) {
            tally.markAsSample();
        }
        List<Strata.Drawn> strata = asked.plans.stream()
                .flatMap(plan -> Strata.of(plan, asked.census).stream())
                .toList();
        ShardEstimate estimate = new ShardEstimate(tally, strata, asked);
        String problem = problem(asked, strata);
        boolean covered = problem == null;
        long stranded = covered ? strandedKeys(asked) : 0;
        Long bytes = asked.sizesKeys() && (covered || asked.drawn().findAny().isPresent()) ? estimate.bytes() : null;
        boolean all = covered && bytes != null;
        long expired = covered && stranded == 0 ? expiredKeys(asked, strata) : 0;
        List<NodeMemory> ledgers = asked.memory.ledgers(estimate, all && stranded == 0, expired);

        LengthHistograms histograms = new LengthHistograms(asked.info);
        SampleStats sample = new SampleStats(
                tally.keys(),
                all ? tally.samplingError() : null,
                all ? SampledMemory.unexplained(ledgers) : null,
                asked.isSettled() || histograms.ruleOutBigKeys(settings.limits(), asked.census.mostBytes()),
                whole || !all
                        ? List.of()
                        : histograms.unseen(settings.limits(), sizes(asked).toList()),
                scanCommand(asked));
        Long estimated = whole
                ? Long.valueOf(sizes(asked)
                        .filter(size -> !size.exact())
                        .mapToLong(KeySize::weight)
                        .sum())
                : bytes;
        ShardStats.Coverage coverage = new ShardStats.Coverage(
                asked.shard.name(),
                asked.keys(),
                null,
                null,
                asked.sizesKeys() ? 0 : tally.keys(),
                stranded,
                SlotSet.NONE,
                expired > 0 ? expired : null,
                null,
                estimated,
                asked.named.undecided(),
                sample);
        ShardStats.Status status =
                !covered ? ShardStats.Status.PARTIAL : whole ? ShardStats.Status.COMPLETE : ShardStats.Status.SAMPLED;
        return new ShardSample(
                stats(
                                asked,
                                status,
                                whole ? tally.keys() : asked.keys() - coverage.strandedKeys(),
                                bytes,
                                coverage,
                                problem)
                        .withMemory(ledgers),
                tally,
                whole
                        ? null
                        : asked.census
                                .slots()
                                .mapToObj(slot -> estimate.slot(slot, asked.census))
                                .filter(Objects::nonNull)
                                .toList());
    }

    private static @Nullable String problem(ShardSampler asked, List<Strata.Drawn> strata) {
        double reached =
                strata.stream().mapToDouble(one -> one.stratum().allKeys()).sum();
        return asked.problem() == null && asked.mayMissSlots() && reached < (1 - NOTABLY_SHORT) * asked.keys()
                ? "its slots could not be counted, and the sample stands for only "
                        + Units.percent(reached / asked.keys()) + " of its keys; the rest may be under a wide tag"
                : asked.problem();
    }

    /** About how many keys it holds in slots that it does not own. */
    private static long strandedKeys(ShardSampler asked) {
        long missing = asked.census.isComplete() ? asked.keys() - asked.census.allKeys() : 0;
        return missing > Math.max(FEW_KEYS, NOTABLE_SHARE * asked.keys()) ? missing : 0;
    }

    private static ShardStats stats(
            ShardSampler asked,
            ShardStats.Status status,
            @Nullable Long keys,
            @Nullable Long bytes,
            ShardStats.Coverage coverage,
            @Nullable String problem) {
        Topology.Shard shard = asked.shard;
        return new ShardStats(
                shard.name(),
                status,
                keys,
                bytes,
                asked.info.server(shard.master().id()),
                Rates.UNKNOWN,
                null,
                shard.slots(),
                coverage,
                problem);
    }

    /** The keys that the server counts and SCAN would not list, if so many have a TTL. */
    private static long expiredKeys(ShardSampler asked, List<Strata.Drawn> strata) {
        double missing = asked.keys()
                - strata.stream().mapToDouble(one -> one.stratum().allKeys()).sum();
        double expiring = asked.info.databases().stream()
                .mapToDouble(db -> asked.info.part("db" + db, "expires"))
                .sum();
        boolean counted = asked.plans.stream()
                .allMatch(plan -> plan.isExhausted() || plan.tables.get(0).count != KeyTable.UNKNOWN);
        return counted && Math.min(missing, expiring) > NOTABLE_SHARE * asked.keys()
                ? Math.round(Math.min(missing, expiring))
                : 0;
    }

    /** Of every key that was looked at, once, at its best. */
    private static Stream<KeySize> sizes(ShardSampler asked) {
        Map<KeyId, KeySample> named = new HashMap<>(asked.named.closer());
        named.putAll(asked.named.known());
        return Stream.concat(named.values().stream(), asked.drawn().filter(key -> !named.containsKey(key.id())))
                .map(KeySample::size);
    }

    private static String scanCommand(ShardSampler asked) {
        Source source = asked.settings.source();
        return "rkshard scan " + (source.cluster() ? "--shard " + ShellWords.quote(asked.shard.name()) + " " : "")
                + ShellWords.join(source.arguments());
    }
}
