package dev.rkshard.cli.options;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.inspect.Surroundings;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.plan.split.KeySource;
import dev.rkshard.plan.split.SourceKey;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.plan.split.SplitPlanner;
import dev.rkshard.plan.split.SplitRequest;
import dev.rkshard.survey.SurveyRequest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The keys in dumps, for the split planner. */
public final class DumpKeys implements KeySource {
    private static final int MOST_NAMES = 100_000;

    private final DumpSurvey.Result dumps;
    private final int db;
    private final Set<KeyName> similarNames;
    private final Cancellation cancellation;

    private DumpKeys(DumpSurvey.Result dumps, int db, Set<KeyName> similarNames, Cancellation cancellation) {
        this.dumps = dumps;
        this.db = db;
        this.similarNames = similarNames;
        this.cancellation = cancellation;
    }

    /** Plans the split of the first name, with the others as its companions. */
    public static SplitPlan plan(
            Invocation invocation, SourceOptions source, SplitRequest request, List<KeyName> names) {
        // A dump cannot be asked for a name later, so those that a piece could get are kept on the way.
        Predicate<KeyName> possible = request.possibleNames(names.get(0));
        Set<KeyName> similar = ConcurrentHashMap.newKeySet();
        KeyListener listener = new KeyListener() {
            @Override
            public void key(String shard, KeySample sample) {
                if (sample.db() == request.db() && similar.size() < MOST_NAMES && possible.test(sample.key())) {
                    similar.add(sample.key().abbreviated());
                }
            }

            @Override
            public void discard(String shard) {}
        };
        DumpSurvey.Result dumps = source.surveyDumps(
                invocation,
                new SurveyRequest(request.limits(), List.of(), listener, traffic -> {}),
                names.stream().map(name -> new KeyId(request.db(), name)).collect(Collectors.toSet()));
        invocation.cancellation().throwIfCancelled();
        if (similar.size() >= MOST_NAMES) {
            throw Failure.usage(
                    "Over " + Units.count(MOST_NAMES) + " keys begin as the pieces would, too many to check "
                            + "for clashes. Choose a more specific --name.");
        }
        DumpKeys keys = new DumpKeys(dumps, request.db(), similar, invocation.cancellation());
        return new SplitPlanner(request, Surroundings.site(dumps.surveyed().survey()), keys)
                .plan(names.stream().map(keys::describe).toList(), Instant.now().truncatedTo(ChronoUnit.SECONDS));
    }

    private SourceKey describe(KeyName name) {
        KeyStats found = dumps.keys().get(new KeyId(db, name));
        if (found == null || found.size().type() == null) {
            throw Failure.usage("There is no key " + name.abbreviated() + " in database " + db + " of these dumps.");
        }
        return Surroundings.join(
                new SourceKey(name, found.size().type(), found.size(), null),
                db,
                dumps.surveyed().survey());
    }

    @Override
    public <T extends Sink> T walk(SourceKey key, Supplier<T> sinks) {
        T sink = sinks.get();
        dumps.members(
                new KeyId(db, key.key()),
                cancellation,
                (name, valueLength) -> sink.member(KeyName.of(name), valueLength, null));
        return sink;
    }

    @Override
    public Set<KeyName> existing(List<KeyName> names) {
        return names.stream()
                .filter(name -> similarNames.contains(name.abbreviated()))
                .collect(Collectors.toSet());
    }
}
