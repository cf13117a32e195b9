package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.PieceCount;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the plan for one key and its companions. */
public final class SplitPlanner {
    /** About what a counter takes beside its name. */
    private static final int COUNTER_BYTES = 56;

    private final SplitRequest request;
    private final TargetCluster cluster;
    private final KeySource keys;

    public SplitPlanner(SplitRequest request, TargetCluster cluster, KeySource keys) {
        this.request = request;
        this.cluster = cluster;
        this.keys = keys;
    }

    /** The first of the sources is the key to split, and the others are its companions. */
    public SplitPlan plan(List<SourceKey> sources, Instant now) {
        SourceKey key = sources.get(0);
        SplitPlan.Remedy remedy = key.type().isSplittable()
                ? SplitPlan.Remedy.PIECES
                : key.size().mayBeCounter() ? SplitPlan.Remedy.BUCKETS : SplitPlan.Remedy.ADVICE;
        Double ops = request.peakOpsPerSec() != null ? request.peakOpsPerSec() : key.opsPerSec();
        PieceCount count = PieceCount.of(key.size(), ops, request.limits());
        int shards = requireNonNullElse(request.shards(), Math.min(count.pieces(), SplitPlan.MOST_SHARDS));

        List<SplitPlan.Companion> planned = new ArrayList<>();
        SplitPlan.Naming naming = null;
        boolean onlyAdvice = remedy == SplitPlan.Remedy.ADVICE;
        if (onlyAdvice) {
            sources.forEach(source -> planned.add(
                    new SplitPlan.Companion(source.key(), source.type(), measured(source, null), List.of())));
        } else {
            PieceNameTemplate template = request.template() == null
                    ? PieceNameTemplate.defaultFor(key.key())
                    : PieceNameTemplate.given(request.template(), shards, sources.size() > 1);
            List<UnaryOperator<KeyName>> namers = new ArrayList<>(List.of(UnaryOperator.identity()));
            namers.addAll(template.companionNames(
                    key.key(), sources.stream().skip(1).map(SourceKey::key).toList()));
            PieceNamer namer =
                    new PieceNamer(template, numbers(shards), cluster, key.key().slot());
            PieceNamer.Names names = namer.choose(pieces -> inUse(pieces, namers));
            naming = new SplitPlan.Naming(
                    names.template(), request.firstNumber(), request.routing().divisor());
            for (int i = 0; i < sources.size(); i++) {
                planned.add(route(
                        sources.get(i),
                        names.pieces().stream().map(namers.get(i)).toList()));
            }
        }

        return new SplitPlan(
                SplitPlan.VERSION,
                SplitPlan.KIND,
                SplitPlan.idOf(request.db(), request.routing(), shards, planned),
                now,
                key.key(),
                request.db(),
                key.type(),
                remedy,
                shards,
                request.routing(),
                naming,
                planned.get(0).source(),
                new SplitPlan.Sizing(count.pieces(), count.growth(), decidedBy(count), count.workings()),
                planned.get(0).targets(),
                List.copyOf(planned.subList(1, planned.size())),
                onlyAdvice ? List.of() : vectors(shards),
                cluster.nodeIds(),
                cluster.masters().stream()
                        .map(master -> LoadForecast.of(master, planned))
                        .toList(),
                cluster.sampled(),
                cluster.gaps().isEmpty(),
                cluster.gaps(),
                onlyAdvice ? List.of() : new SplitWarnings(request, cluster).about(planned, count),
                sources.stream()
                        .flatMap(source -> Stream.ofNullable(keys.ownerOf(source))
                                .map(owner -> owner.warning(new KeyId(request.db(), source.key()))))
                        .findFirst()
                        .orElse(null));
    }

    private String decidedBy(PieceCount count) {
        if (request.shards() != null) {
            return "given";
        }
        return count.pieces() == PieceCount.MINIMUM
                ? "minimum"
                : count.demands().get(0).unit();
    }

    private List<Integer> numbers(int shards) {
        return IntStream.range(0, shards)
                .mapToObj(piece ->
                        request.firstNumber() + piece * request.routing().divisor())
                .toList();
    }

    private Set<KeyName> inUse(List<KeyName> pieces, List<UnaryOperator<KeyName>> namers) {
        Set<KeyName> existing = keys.existing(
                namers.stream().flatMap(namer -> pieces.stream().map(namer)).toList());
        return pieces.stream()
                .filter(piece -> namers.stream().anyMatch(namer -> existing.contains(namer.apply(piece))))
                .collect(Collectors.toSet());
    }

    private SplitPlan.Companion route(SourceKey source, List<KeyName> names) {
        PieceTally tally = source.type().isSplittable() ? tally(source, names.size()) : null;
        List<SplitPlan.Target> targets = new ArrayList<>();
        for (int piece = 0; piece < names.size(); piece++) {
            KeyName name = names.get(piece);
            targets.add(new SplitPlan.Target(
                    name,
                    name.slot(),
                    cluster.masterOf(name).name(),
                    tally == null ? null : tally.elements(piece),
                    tally == null ? evenShare(source, name, names.size()) : Long.valueOf(tally.bytes(piece, name))));
        }
        return new SplitPlan.Companion(source.key(), source.type(), measured(source, tally), targets);
    }

    private PieceTally tally(SourceKey source, int shards) {
        MemoryModel model =
                MemoryModel.of(cluster.masterOf(source.key()).server().build(), cluster.clusterMode());
        Function<Boolean, PieceTally> walk = values ->
                keys.walk(source, () -> new PieceTally(source.type(), request.routing(), shards, model, values));
        PieceTally byLengths = walk.apply(false);
        return byLengths.needsValues() ? walk.apply(true) : byLengths;
    }

    private static @Nullable Long evenShare(SourceKey source, KeyName name, int shards) {
        if (source.size().mayBeCounter()) {
            return (long) COUNTER_BYTES + name.length();
        }
        return source.size().bytes() == null ? null : source.size().bytes() / shards;
    }

    private SplitPlan.Measured measured(SourceKey source, @Nullable PieceTally tally) {
        return new SplitPlan.Measured(
                source.key().slot(),
                cluster.masterOf(source.key()).name(),
                source.size().elements(),
                source.size().bytes(),
                source.opsPerSec(),
                source.cpuPercent(),
                tally == null ? null : tally.largestMemberBytes(),
                tally == null ? null : tally.unfitMembers());
    }

    private List<SplitPlan.Vector> vectors(int shards) {
        return request.routing().examples().stream()
                .map(member -> new SplitPlan.Vector(member, request.routing().piece(member, shards)))
                .toList();
    }
}
