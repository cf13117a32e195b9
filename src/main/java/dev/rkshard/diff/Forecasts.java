package dev.rkshard.diff;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.diff.Diff.Change;
import dev.rkshard.diff.Diff.Forecast;
import dev.rkshard.model.findings.Measure.Unit;
import dev.rkshard.model.findings.Subject.Kind;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redact.Redactor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Extends the growth between two surveys, {@code days} apart, in a straight line to the limits that it has yet to reach. */
record Forecasts(Survey before, Survey after, double days) {
    /** Buffers come and go, so memory that grows without its keys counts only from this share of it. */
    private static final double LEAST_OVERHEAD_GROWTH = 0.1;

    private static final Map<KeyType, Limit> LENGTH_LIMITS = Map.of(
            KeyType.STRING, Limit.MAX_STRING_BYTES,
            KeyType.HASH, Limit.MAX_HASH_FIELDS,
            KeyType.SET, Limit.MAX_SET_MEMBERS,
            KeyType.ZSET, Limit.MAX_ZSET_MEMBERS,
            KeyType.LIST, Limit.MAX_LIST_ITEMS,
            KeyType.STREAM, Limit.MAX_STREAM_ENTRIES);

    /** The soonest first. */
    List<Forecast> of(List<ShardPair> shards, List<KeyPair> keys) {
        return Stream.of(shards.stream().flatMap(this::maxMemory), keys.stream().flatMap(this::sizeLimit), budgets())
                .flatMap(forecasts -> forecasts)
                .sorted(Comparator.comparingDouble(Forecast::days))
                .toList();
    }

    private Stream<Forecast> maxMemory(ShardPair pair) {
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
        Change memory = Change.of(used - (comparable ? Math.max(inAll, inKeys) : inKeys), used);
        double limit = pair.after().server().maxMemory().doubleValue();
        return used == 0 ? Stream.empty() : toward(shard.shard(), Kind.SHARD, "maxmemory", Unit.BYTES, memory, limit);
    }

    /** Whichever of its two limits a key reaches first; nothing if it is past one. */
    private Stream<Forecast> sizeLimit(KeyPair pair) {
        Diff.Key key = pair.growth();
        KeySize size = pair.sides().latest().size();
        Limit lengthLimit = size.type() == null ? null : LENGTH_LIMITS.get(size.type());
        // Without its length, the limit in bytes would promise far more time than the key has.
        if (after.limits().excess(size) > 1 || (size.elements() == null && lengthLimit != null)) {
            return Stream.empty();
        }
        Stream<Forecast> byLength = lengthLimit == null ? Stream.empty() : toward(key, length(key), lengthLimit);
        // Two estimates of one unchanged key differ.
        boolean comparable = key.exact() || key.elements().size() > 0;
        Stream<Forecast> byBytes = comparable ? toward(key, key.bytes(), Limit.MAX_KEY_BYTES) : Stream.empty();
        return Stream.concat(byLength, byBytes).min(Comparator.comparingDouble(Forecast::days)).stream();
    }

    /** A scan does not count a key that is far below its limit, so its earlier length may have to follow from its bytes. */
    private static Change length(Diff.Key key) {
        Change bytes = key.bytes();
        Long now = key.elements().after();
        return key.elements().before() != null || now == null || bytes.before() == null || bytes.after() == null
                ? key.elements()
                : Change.of(Math.round(now.doubleValue() * bytes.before() / bytes.after()), now);
    }

    private Stream<Forecast> budgets() {
        if (!before.complete() || !after.complete()) {
            return Stream.empty();
        }
        Function<Budget.Usage, Object> identity =
                usage -> Redactor.shape(usage.budget().pattern());
        return Pair.match(before.keyspace().budgets(), after.keyspace().budgets(), identity).stream()
                .flatMap(pair -> budget(pair.latest().budget(), pair.change(Budget.Usage::bytes)));
    }

    private Stream<Forecast> budget(Budget budget, Change bytes) {
        Long most = budget.maxBytes();
        return most == null || requireNonNullElse(bytes.after(), 0L) > most
                ? Stream.empty()
                : toward(budget.pattern().text(), Kind.PATTERN, "max-bytes", Unit.BYTES, bytes, most.doubleValue());
    }

    private Stream<Forecast> toward(Diff.Key key, Change figure, Limit limit) {
        Unit unit = limit.kind() == Limit.Kind.BYTES ? Unit.BYTES : Unit.ELEMENTS;
        return toward(
                key.key().toString(),
                Kind.KEY,
                limit.optionName(),
                unit,
                figure,
                after.limits().get(limit));
    }

    private Stream<Forecast> toward(
            String subject, Kind kind, String limitName, Unit unit, Change figure, double limit) {
        if (figure.change() == null || figure.after() == null || figure.change() <= 0) {
            return Stream.empty();
        }
        double value = figure.after().doubleValue();
        double perDay = figure.change().doubleValue() / days;
        return Stream.of(new Forecast(
                subject, kind, limitName, unit, value, limit, perDay, Math.max(0, limit - value) / perDay));
    }
}
