package dev.rkshard.rules;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rkshard commands that advice ends in, ready to paste. */
final class NextCommand {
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

    /** Null for a name that is too long to have been kept. */
    static @Nullable String planSplit(Survey survey, KeyStats key) {
        StringBuilder words = new StringBuilder(
                "plan split " + ShellWords.quote(key.key()) + (key.db() == 0 ? "" : " --db " + key.db()));
        for (Limit limit : PIECE_LIMITS) {
            if (survey.limits().get(limit) != Limits.DEFAULT.get(limit)) {
                words.append(" --")
                        .append(limit)
                        .append(' ')
                        .append(Units.decimal(survey.limits().get(limit)));
            }
        }
        return key.key().isAbbreviation() ? null : of(survey, words.toString());
    }

    /** It reads a live cluster, and takes no captures. */
    static @Nullable String inspect(Survey survey, KeyStats key) {
        return key.key().isAbbreviation()
                ? null
                : "rkshard inspect " + ShellWords.quote(key.key()) + (key.db() == 0 ? "" : " --db " + key.db()) + " "
                        + ShellWords.join(survey.source().arguments());
    }

    static String planRename(Survey survey, Map<KeyPattern, KeyPattern> renames) {
        return of(
                survey,
                "plan rename"
                        + renames.entrySet().stream()
                                .map(rename -> " --from "
                                        + ShellWords.quoteName(rename.getKey().toString()) + " --to "
                                        + ShellWords.quoteName(rename.getValue().toString()))
                                .collect(Collectors.joining()));
    }

    static String of(Survey survey, String command) {
        return "rkshard " + command + " " + ShellWords.join(survey.source().arguments())
                + survey.source().captures().stream()
                        .map(file -> " --monitor-log " + ShellWords.quote(file))
                        .collect(Collectors.joining());
    }
}
