package dev.rkshard.diff;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redact.Redactor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Extends the growth between two surveys, {@code days} apart, in a straight line to the limits that it has yet to reach. */
record Forecasts(Survey before, Survey after, double days) {
    /** Buffers come and go, so memory that grows without its keys counts only from this share of it. */
    private static final double LEAST_OVERHEAD_GROWTH = 0.1;

    /** The soonest first. */
    List<Diff.Forecast> of(List<ShardPair> shards, List<KeyPair> keys) {
        return Stream.of(shards.stream().flatMap(this::maxMemory), keys.stream().flatMap(this::sizeLimit), budgets())
                .flatMap(forecasts -> forecasts)
                .sorted(Comparator.comparingDouble(Diff.Forecast::days))
                .toList();
    }

    private Stream<Diff.Forecast> maxMemory(ShardPair pair) {
        Diff.Shard shard = pair.growth();
        // What arrived with a slot is not growth.
        if (pair.after() == null || pair.after().server().maxMemory() == null || shard.slotsChanged()) {
            return Stream.empty();
        }
        long used = requireNonNullElse(shard.usedMemory().after(), 0L);
        long inKeys = requireNonNullElse(shard.bytes().change(), 0L);
        long inAll = requireNonNullElse(shard.usedMemory().change(), 0L);
        // Another process has other buffers, so across a failover only the keys can be compared.
        boolean comparable = shard.formerly() == null
                && (inKeys > 0 || inAll >= Math.max((double) Units.MIB, LEAST_OVERHEAD_GROWTH * used));
        long growth = comparable ? Math.max(inAll, inKeys) : inKeys;
        return used == 0
                ? Stream.empty()
                : toward(
                        shard.shard(),
                        Subject.Kind.SHARD,
                        "maxmemory",
                        Measure.Unit.BYTES,
                        Diff.Change.of(used - growth, used),
                        pair.after().server().maxMemory().doubleValue());
    }

    /** Whichever of its two limits a key reaches first; nothing if it is past one. */
    private Stream<Diff.Forecast> sizeLimit(KeyPair pair) {
        Diff.Key key = pair.growth();
        KeySize size = pair.sides().latest().size();
        // Without its length, the limit in bytes would promise far more time than the key has.
        if (after.limits().excess(size) > 1
                || (size.elements() == null && lengthLimit(size.type()).isPresent())) {
            return Stream.empty();
        }
        String name = key.key().toString();
        Stream<Diff.Forecast> byLength = lengthLimit(size.type()).stream()
                .flatMap(limit -> toward(
                        name,
                        Subject.Kind.KEY,
                        limit.optionName(),
                        limit.kind() == Limit.Kind.BYTES ? Measure.Unit.BYTES : Measure.Unit.ELEMENTS,
                        length(key),
                        after.limits().get(limit)));
        // Two estimates of one unchanged key differ.
        Stream<Diff.Forecast> byBytes = key.exact() || key.elements().size() > 0
                ? toward(
                        name,
                        Subject.Kind.KEY,
                        Limit.MAX_KEY_BYTES.optionName(),
                        Measure.Unit.BYTES,
                        key.bytes(),
                        after.limits().get(Limit.MAX_KEY_BYTES))
                : Stream.empty();
        return Stream.concat(byLength, byBytes).min(Comparator.comparingDouble(Diff.Forecast::days)).stream();
    }

    /** A scan does not count a key that is far below its limit, so its earlier length may have to follow from its bytes. */
    private static Diff.Change length(Diff.Key key) {
        Diff.Change bytes = key.bytes();
        Long now = key.elements().after();
        return key.elements().before() != null || now == null || bytes.before() == null || bytes.after() == null
                ? key.elements()
                : Diff.Change.of(Math.round(now.doubleValue() * bytes.before() / bytes.after()), now);
    }

    private static Optional<Limit> lengthLimit(@Nullable KeyType type) {
        return Optional.ofNullable(
                type == null
                        ? null
                        : Map.of(
                                        KeyType.STRING, Limit.MAX_STRING_BYTES,
                                        KeyType.HASH, Limit.MAX_HASH_FIELDS,
                                        KeyType.SET, Limit.MAX_SET_MEMBERS,
                                        KeyType.ZSET, Limit.MAX_ZSET_MEMBERS,
                                        KeyType.LIST, Limit.MAX_LIST_ITEMS,
                                        KeyType.STREAM, Limit.MAX_STREAM_ENTRIES)
                                .get(type));
    }

    private Stream<Diff.Forecast> budgets() {
        if (!before.complete() || !after.complete()) {
            return Stream.empty();
        }
        return Pairing.of(
                        before.keyspace().budgets(),
                        after.keyspace().budgets(),
                        usage -> Redactor.shape(usage.budget().pattern()))
                .stream()
                .flatMap(pair -> {
                    Budget budget = pair.latest().budget();
                    Diff.Change bytes = pair.change(Budget.Usage::bytes);
                    return budget.maxBytes() == null || requireNonNullElse(bytes.after(), 0L) > budget.maxBytes()
                            ? Stream.empty()
                            : toward(
                                    budget.pattern().text(),
                                    Subject.Kind.PATTERN,
                                    "max-bytes",
                                    Measure.Unit.BYTES,
                                    bytes,
                                    budget.maxBytes().doubleValue());
                });
    }

    private Stream<Diff.Forecast> toward(
            String subject, Subject.Kind kind, String limitName, Measure.Unit unit, Diff.Change figure, double limit) {
        if (figure.change() == null || figure.after() == null || figure.change() <= 0) {
            return Stream.empty();
        }
        double value = figure.after().doubleValue();
        double perDay = figure.change().doubleValue() / days;
        return Stream.of(new Diff.Forecast(
                subject, kind, limitName, unit, value, limit, perDay, Math.max(0, limit - value) / perDay));
    }
}
