package dev.rkshard.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.inspect.LiveKeys;
import dev.rkshard.inspect.Surroundings;
import dev.rkshard.library.Companions;
import dev.rkshard.library.Library;
import dev.rkshard.library.Recognition;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.split.KeySource;
import dev.rkshard.plan.split.SourceKey;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.plan.split.SplitPlanner;
import dev.rkshard.plan.split.SplitRequest;
import dev.rkshard.plan.split.TargetCluster;
import dev.rkshard.redis.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the split planner needs, from a cluster or from dumps, and runs it.
 *
 * @param names the key to split, then its companions
 */
public record SplitSurvey(SplitRequest request, List<KeyName> names, List<Library> libraries, Progress progress) {
    private static final int MOST_SIMILAR_NAMES = 100_000;
    /** A scan this recent is not repeated. */
    private static final Duration FRESH = Duration.ofMinutes(10);

    /** Whether the masters' loads can be taken from this report. */
    public static boolean canReuse(Report report, Topology topology) {
        return !report.redacted()
                && report.survey().startedAt().plus(FRESH).isAfter(Instant.now())
                && Surroundings.describes(report.survey(), topology);
    }

    /** {@code loads} is asked once the keys are known to exist, and may leave the masters' loads unknown. */
    public SplitPlan plan(Cluster cluster, double maxLoadPercent, Supplier<@Nullable Survey> loads) {
        try (LiveKeys keys = new LiveKeys(cluster, request.db(), maxLoadPercent, libraries)) {
            List<SourceKey> found = names.stream().map(keys::describe).toList();
            // The scan may outlast the servers' patience with idle clients.
            keys.close();
            Survey survey = loads.get();
            progress.cancellation().throwIfCancelled();
            cluster.refresh(null);
            List<SourceKey> sources = found.stream()
                    .map(one -> survey == null ? one : Surroundings.join(one, request.db(), survey))
                    .toList();
            long members = sources.stream()
                    .filter(one -> one.type().isSplittable())
                    .mapToLong(one -> requireNonNullElse(one.size().elements(), 0L))
                    .sum();
            Supplier<SplitPlan> work = () -> plan(Surroundings.site(cluster, keys, survey), keys, sources);
            return progress.during("members", keys::walked, () -> members, work);
        }
    }

    public SplitPlan plan(DumpSurvey dumps) {
        // A dump cannot be asked for a name later, so those that a piece could get are kept on the way.
        Predicate<KeyName> possible = request.possibleNames(names.get(0));
        Set<KeyName> similar = ConcurrentHashMap.newKeySet();
        KeyListener listener = new KeyListener() {
            @Override
            public void key(String shard, KeySample sample) {
                if (sample.db() == request.db() && similar.size() < MOST_SIMILAR_NAMES && possible.test(sample.key())) {
                    similar.add(sample.key().abbreviated());
                }
            }

            @Override
            public void discard(String shard) {}
        };
        Set<KeyId> wanted =
                names.stream().map(name -> new KeyId(request.db(), name)).collect(Collectors.toSet());
        Companions companions = new Companions(libraries);
        SurveyResult result =
                dumps.run(wanted, SurveyRequest.of(request.limits(), List.of(), listener.and(companions)), progress);
        progress.cancellation().throwIfCancelled();
        if (similar.size() >= MOST_SIMILAR_NAMES) {
            throw Failure.usage("Over " + Units.count(MOST_SIMILAR_NAMES)
                    + " keys begin as the pieces would, too many to check for clashes. Choose a more specific --name.");
        }
        DumpKeys keys = new DumpKeys(
                dumps.files(),
                result,
                request.db(),
                similar,
                key -> Recognition.owner(libraries, key, companions.found()),
                progress.cancellation());
        List<SourceKey> sources = names.stream().map(keys::describe).toList();
        return plan(Surroundings.site(result.survey()), keys, sources);
    }

    private SplitPlan plan(TargetCluster target, KeySource keys, List<SourceKey> sources) {
        return new SplitPlanner(request, target, keys)
                .plan(sources, Instant.now().truncatedTo(ChronoUnit.SECONDS));
    }
}
