package dev.rkshard.rules.advice;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rkshard commands that advice ends in, ready to paste. */
public final class NextCommand {
    private static final Set<Limit> PIECE_LIMITS = EnumSet.of(
            Limit.MAX_HASH_FIELDS,
            Limit.MAX_SET_MEMBERS,
            Limit.MAX_ZSET_MEMBERS,
            Limit.MAX_LIST_ITEMS,
            Limit.MAX_STREAM_ENTRIES,
            Limit.MAX_STRING_BYTES,
            Limit.MAX_KEY_BYTES,
            Limit.MAX_KEY_OPS,
            Limit.GROWTH);

    private NextCommand() {}

    /** Null unless it would plan pieces or buckets that do no harm. */
    public static @Nullable Text planSplit(Survey survey, KeyStats key) {
        KeyType type = key.size().type();
        if (!isThere(key)
                || survey.keyspace().ownerOf(key.id()) != null
                || !((type != null && type.isSplittable()) || isCounter(key))
                || survey.limits().hasGiantElements(key.size())) {
            return null;
        }
        Text words = onKey("plan split ", key);
        for (Limit limit : PIECE_LIMITS) {
            double value = survey.limits().get(limit);
            words = words.plusIf(value != Limits.DEFAULT.get(limit), " --", limit, " " + Units.decimal(value));
        }
        return of(survey, words);
    }

    /** A split, or for a collection that has none, a look at what it holds. */
    public static @Nullable Text forBigKey(Survey survey, KeyStats key) {
        Text split = planSplit(survey, key);
        KeyType type = key.size().type();
        boolean worthALook =
                type != null && (type.isSplittable() || type.equals(KeyType.LIST) || type.equals(KeyType.STREAM));
        return split == null && worthALook && survey.keyspace().ownerOf(key.id()) == null
                ? inspect(survey, key)
                : split;
    }

    /** A scan does not ask for a small string's length. */
    private static boolean isCounter(KeyStats key) {
        return key.size().mayBeCounter()
                || (key.usage() != null && key.usage().mainCommand().matches("(INCR|DECR).*"));
    }

    /** A name that is too long has not been kept. */
    private static boolean isThere(KeyStats key) {
        return !key.key().isAbbreviation() && !Boolean.FALSE.equals(key.exists());
    }

    /** It reads a live cluster, and takes no captures. */
    public static @Nullable Text inspect(Survey survey, KeyStats key) {
        return !isThere(key) || survey.source().kind() == Source.Kind.RDB
                ? null
                : onKey("rkshard inspect ", key).plus(" ", source(survey));
    }

    private static Text onKey(String command, KeyStats key) {
        return Text.of(command, Text.argument(key.key())).plusIf(key.db() != 0, " --db ", key.db());
    }

    static Text planRename(Survey survey, Map<KeyPattern, KeyPattern> renames) {
        Stream<Text> pairs = renames.entrySet().stream()
                .map(rename ->
                        Text.of("--from ", Text.argument(rename.getKey()), " --to ", Text.argument(rename.getValue())));
        return of(survey, "plan rename ", Text.join(" ", pairs));
    }

    public static Text of(Survey survey, Object... words) {
        return Text.of("rkshard ", Text.of(words), " ", source(survey))
                .plus(survey.source().captures().stream()
                        .map(file -> " --monitor-log " + ShellWords.quote(file))
                        .collect(Collectors.joining()));
    }

    /** A capture does not say which server it is of. */
    private static String source(Survey survey) {
        return survey.trafficOnly()
                ? "--cluster HOST:PORT"
                : ShellWords.join(survey.source().arguments());
    }
}
