package dev.rkshard.rules;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keys that a script or transaction uses together are one problem. */
final class KeyGroups {
    private KeyGroups() {}

    /** The key with those that it is mostly used with, and they with it. Those that exist come first, the one that their costs go by foremost. */
    static List<KeyStats> of(Survey survey, KeyStats key) {
        return Stream.concat(
                        Stream.of(key),
                        partners(key).stream()
                                .map(name -> survey.keyspace().key(new KeyId(key.db(), name)))
                                .filter(other ->
                                        other != null && partners(other).contains(key.key())))
                .sorted(Comparator.comparing((KeyStats member) -> Boolean.FALSE.equals(member.exists()))
                        .thenComparing(member -> survey.costs().of(member.id()).isEmpty())
                        .thenComparingInt(member -> member.key().length())
                        .thenComparing(KeyStats::key))
                .toList();
    }

    /** The member that findings name. */
    static KeyStats lead(Survey survey, KeyStats key) {
        return of(survey, key).get(0);
    }

    /** The busiest key that most of this one's requests also use, though it has far more of its own. */
    static Optional<KeyStats> busierPartner(Survey survey, KeyStats key) {
        return partners(key).stream()
                .map(name -> survey.keyspace().key(new KeyId(key.db(), name)))
                .filter(other -> other != null
                        && other.rates().weight() > 2 * key.rates().weight())
                .max(Comparator.comparingDouble(other -> other.rates().weight()))
                .map(other -> lead(survey, other));
    }

    private static List<KeyName> partners(KeyStats key) {
        return key.usage() == null ? List.of() : key.usage().with();
    }
}
