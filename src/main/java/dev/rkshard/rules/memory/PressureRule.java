package dev.rkshard.rules.memory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardPattern;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import dev.rkshard.rules.draft.Load;
import dev.rkshard.rules.draft.Topic;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Masters that refuse writes for lack of memory, or soon will. */
public final class PressureRule {
    public static final FindingCode CODE = new FindingCode("memory-pressure");

    /** A key with this part of a full node is why it is full. */
    private static final double ONE_KEY_SHARE = 1.0 / 3;

    private PressureRule() {}

    /** A master that has a finding of the code {@code skew} about its bytes is full for the same reason, and so is one whose
     * largest key has a finding, which {@code ofKey} gives. */
    public static Stream<Draft> findings(Survey survey, FindingCode skew, Function<KeyStats, Topic> ofKey) {
        List<Pressure> all = Pressure.all(survey);
        return all.stream().map(pressure -> {
            ShardPattern heaviest = pressure.heaviest(survey);
            KeyPattern pattern = heaviest == null ? null : heaviest.pattern();
            KeyStats key = heaviest == null ? null : dominantKey(survey, heaviest);
            boolean oneKey = key != null
                    && key.size().weight() > ONE_KEY_SHARE * pressure.node().used();
            Pressure fullest = all.stream()
                    .filter(other -> other.part() == pressure.part())
                    .findFirst()
                    .orElseThrow();
            return finding(survey, pressure, heaviest)
                    .causedBy(
                            MemoryPartRule.topic(pressure.shard(), pressure.part()),
                            Topic.of(skew, Load.BYTES, pressure.shard()),
                            oneKey ? ofKey.apply(key) : null,
                            pattern != null && isMostlyPermanent(requireNonNull(heaviest))
                                    ? Topic.of(PermanentFamilyRule.CODE, pattern)
                                    : null,
                            fullest.equals(pressure) ? null : Topic.of(CODE, null, fullest.shard()));
        });
    }

    static boolean isMostlyPermanent(ShardPattern row) {
        return 2 * requireNonNullElse(row.noTtlBytes(), 0L) > row.bytes();
    }

    private static Draft finding(Survey survey, Pressure pressure, @Nullable ShardPattern heaviest) {
        ShardStats shard = pressure.shard();
        PartWords part = pressure.part() == null ? null : new PartWords(pressure.node(), pressure.part());
        Text cause = part != null
                ? Text.of(" It holds ", part.phrase(), ".")
                : heaviest == null ? Text.EMPTY : keys(survey, heaviest).plus(permanentRest(survey, heaviest));
        String relief = "Raise maxmemory if the host has room"
                + (pressure.refusesWrites()
                        ? ", which ends the refusals at once."
                        : ", or writes will soon be refused.");
        return new Draft(
                Topic.of(CODE, null, shard),
                pressure.severity(survey.limits()),
                new Measure(
                        100 * pressure.share(),
                        survey.limits().get(Limit.CRITICAL_MEMORY),
                        Measure.Unit.MAXMEMORY_PERCENT,
                        null),
                Text.of(
                        shard.shard() + " is at " + Units.percent(pressure.share()) + " of maxmemory"
                                + (pressure.refusesWrites() ? " and refuses writes" : "") + policy(pressure) + ".",
                        cause),
                Text.of(
                        part == null
                                ? relief + eviction(shard, heaviest)
                                : MemoryPartRule.topic(shard, part.part()) == null ? part.advice() : relief));
    }

    private static String eviction(ShardStats shard, @Nullable ShardPattern heaviest) {
        if (shard.server().mayEvict(false)) {
            return "";
        }
        return heaviest != null
                        && heaviest.noTtlBytes() != null
                        && !isMostlyPermanent(heaviest)
                        && !shard.server().mayEvict(true)
                ? " A shorter TTL on that pattern keeps fewer of its keys. If every key with a TTL may be lost early, maxmemory-policy volatile-lru makes room by itself."
                : " Let it evict keys without a TTL only if all of them can be lost.";
    }

    /** The heaviest pattern may expire while most of the others stay. */
    private static String permanentRest(Survey survey, ShardPattern heaviest) {
        return survey.keyspace().patternsOn(heaviest.shard()).stream()
                .reduce(ShardPattern::plus)
                .filter(all -> isMostlyPermanent(all) && !isMostlyPermanent(heaviest))
                .map(all -> " But about " + Units.percent((double) requireNonNull(all.noTtlBytes()) / all.bytes())
                        + " of all its keys' bytes have no TTL.")
                .orElse("");
    }

    private static String policy(Pressure pressure) {
        ShardStats.Server server = pressure.shard().server();
        if (server.evictionPolicy() == null) {
            return "";
        }
        return "; " + server.evictionPolicy()
                + (pressure.evictable() == 0
                        ? " lets it evict nothing"
                        : " lets it evict " + (pressure.refusesWrites() ? "" : "only ") + "about "
                                + Units.bytes(pressure.evictable()));
    }

    private static Text keys(Survey survey, ShardPattern heaviest) {
        KeyStats key = dominantKey(survey, heaviest);
        Long permanent = heaviest.noTtlBytes();
        String expiry = permanent == null
                ? ""
                : permanent == 0
                        ? ", all of which has a TTL"
                        : Units.bytes(permanent).equals(Units.bytes(heaviest.bytes()))
                                ? ", none of which has a TTL"
                                : ", of which about " + Units.bytes(permanent) + " has no TTL";
        return Text.of(
                        " Its heaviest pattern is ",
                        requireNonNull(heaviest.pattern()),
                        ", with " + (survey.isTriage() ? "about " : "") + Units.bytes(heaviest.bytes()) + expiry + ".")
                .plus(
                        key == null || heaviest.keys() == 1
                                ? Text.EMPTY
                                : Text.of(" Most of that is the key ", key.key(), "."));
    }

    /** The key that is most of a shard's pattern, or null. */
    static @Nullable KeyStats dominantKey(Survey survey, ShardPattern row) {
        return survey.keyspace().bigKeys().stream()
                .filter(key -> key.shard().equals(row.shard())
                        && Objects.equals(key.pattern(), row.pattern())
                        && 2 * key.size().weight() > row.bytes())
                .findFirst()
                .orElse(null);
    }
}
