package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Sentence;
import dev.rkshard.model.cost.Costs;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.traffic.Heat;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that was measured, before any judgement. Rules and planners are pure functions of it.
 *
 * @param startedAt when the data was as described: the scan's start, or the dump's own time
 * @param gaps what is missing, by name; empty if all was done that was set out
 * @param notes what else a reader should know of how it was measured
 */
public record Survey(
        Instant startedAt,
        double durationSeconds,
        Source source,
        Scope scope,
        Limits limits,
        @Sentence List<String> gaps,
        @Sentence List<String> notes,
        List<ShardStats> shards,
        Heat heat,
        Keyspace keyspace,
        Costs costs) {
    private static final int USUAL_ELEMENT_BYTES = 64;
    private static final long ROOM_FOR_NEGLECT = 64 << 10;

    /** Before its traffic is known. */
    public Survey(
            Instant startedAt,
            double durationSeconds,
            Source source,
            Scope scope,
            Limits limits,
            List<String> gaps,
            List<String> notes,
            List<ShardStats> shards,
            Heat heat,
            Keyspace keyspace) {
        this(
                startedAt,
                durationSeconds,
                source,
                scope,
                limits,
                gaps,
                notes,
                shards,
                heat,
                keyspace,
                Costs.NOT_MEASURED);
    }

    public boolean complete() {
        return gaps.isEmpty() && !isTriage();
    }

    /** Whether its keys are a sample, which is never complete, even where it has them all. */
    public boolean isTriage() {
        return shards.stream().anyMatch(shard -> shard.coverage().sample() != null);
    }

    /** Of a triage: the shard with the most room for a big key that it missed; null if there can be none. */
    public @Nullable ShardStats leastKnownShard() {
        return shards.stream()
                .filter(shard -> shard.coverage().sample() != null
                        && !shard.coverage().sample().allBigKeysKnown())
                .max(Comparator.comparing((ShardStats shard) -> shard.status() != ShardStats.Status.COMPLETE)
                        .thenComparingLong(shard ->
                                requireNonNull(shard.coverage().sample()).roomForBigKeys()))
                .orElse(null);
    }

    /** Whether it was never meant to read keys. It is then incomplete, though nothing went wrong. */
    public boolean trafficOnly() {
        return source.kind() == Source.Kind.CAPTURE;
    }

    public Totals totals() {
        return Totals.of(shards, complete() && scope.equals(Scope.ALL));
    }

    /** False if some key's size is unknown, so that size limits cannot be vouched for. */
    public boolean sizesMeasured() {
        return shards.stream().allMatch(shard -> shard.coverage().unmeasuredKeys() == 0)
                && keyspace.budgets().stream().allMatch(usage -> usage.unmeasuredKeys() == 0);
    }

    /** The masters that would not say how full they are, since INFO is denied. */
    public List<String> shardsWithoutInfo() {
        return shards.stream()
                .filter(shard -> source.kind() == Source.Kind.LIVE
                        && shard.status().isCovered()
                        && shard.server().build() == null
                        && shard.server().usedMemory() == null)
                .map(ShardStats::shard)
                .toList();
    }

    /** How many listed streams of a live scan are large enough to hide a neglected group, and could not be asked. */
    public long unaskedStreams() {
        // A report without ledgers may be of a release that asked no stream.
        return isTriage() || memoryLedgers().isEmpty()
                ? 0
                : keyspace.bigKeys().stream()
                        .map(KeyStats::size)
                        .filter(size -> KeyType.STREAM.equals(size.type())
                                && size.groups() == null
                                && size.weight() >= ROOM_FOR_NEGLECT)
                        .count();
    }

    /** How many keys may be over a length limit without a finding that says so for sure. */
    public long uncheckedLengths() {
        return shards.stream()
                .mapToLong(shard -> requireNonNullElse(shard.coverage().uncheckedLengths(), 0L))
                .sum();
    }

    /** Whether this is a collection whose length was not asked, and whose bytes would usually put it over the limit. */
    public boolean mayBeTooLong(KeyStats key) {
        KeySize size = key.size();
        return size.elements() == null
                && !KeyType.STRING.equals(size.type())
                && size.weight() > USUAL_ELEMENT_BYTES * limits.maxElements(size.type());
    }

    public @Nullable ShardStats shard(String name) {
        return shards.stream()
                .filter(shard -> shard.shard().equals(name))
                .findFirst()
                .orElse(null);
    }

    public Survey withOwners(List<Owner> owners) {
        return with(shards, heat, keyspace.withOwners(owners));
    }

    public Survey with(Limits newLimits) {
        return new Survey(
                startedAt, durationSeconds, source, scope, newLimits, gaps, notes, shards, heat, keyspace, costs);
    }

    public Survey with(List<ShardStats> newShards, Heat newHeat, Keyspace newKeyspace) {
        return new Survey(
                startedAt, durationSeconds, source, scope, limits, gaps, notes, newShards, newHeat, newKeyspace, costs);
    }

    public List<NodeMemory> memoryLedgers() {
        return shards.stream().flatMap(shard -> shard.memoryLedgers().stream()).toList();
    }

    /** Its clients together with those that only the memory ledgers name, since their nodes had no work to explain. */
    public Survey withBufferedClients() {
        Costs all = costs.with(memoryLedgers().stream()
                .flatMap(node -> node.clients().stream())
                .toList());
        return new Survey(startedAt, durationSeconds, source, scope, limits, gaps, notes, shards, heat, keyspace, all);
    }
}
