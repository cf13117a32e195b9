package dev.rkshard.gate;

import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redact.Redactor;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a report shows of which cluster it is about. An empty set means that it does not tell.
 *
 * @param masters their node ids
 * @param addresses those that were read or given
 * @param prefixes the first word of each key pattern
 */
record Origin(boolean cluster, Set<String> masters, Set<String> addresses, Set<String> prefixes, boolean redacted) {
    static Origin of(Report report) {
        Survey survey = report.survey();
        Source source = survey.source();
        return new Origin(
                source.cluster(),
                survey.shards().stream()
                        .map(shard -> source.cluster() ? shard.server().nodeId() : null)
                        .filter(Objects::nonNull)
                        .collect(Collectors.toSet()),
                source.kind() == Source.Kind.LIVE ? addresses(survey) : Set.of(),
                survey.complete()
                        ? survey.keyspace().patterns().stream()
                                .map(stats -> Redactor.shape(stats.pattern().toString())
                                        .replaceFirst("(?s)^[{]?(\\p{L}*).*", "$1"))
                                .collect(Collectors.toSet())
                        : Set.of(),
                report.redacted());
    }

    private static Set<String> addresses(Survey survey) {
        List<String> arguments = survey.source().arguments();
        return Stream.of(
                        survey.shards().stream().map(ShardStats::shard),
                        survey.shards().stream().map(shard -> shard.coverage().scannedNode()),
                        arguments.stream()
                                .dropWhile(word -> !word.equals("--cluster"))
                                .skip(1)
                                .limit(1)
                                .flatMap(seeds -> Stream.of(seeds.split(",", -1))))
                .flatMap(addresses -> addresses)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    /** Null if nothing speaks against one cluster. */
    @Nullable
    ClusterDifference differenceFrom(Origin other) {
        if (!Collections.disjoint(masters, other.masters)) {
            return null;
        }
        boolean sameAddress = !Collections.disjoint(addresses, other.addresses);
        if (differ(masters, other.masters)) {
            return sameAddress
                    ? new ClusterDifference(
                            "they share an address but no master, as they also would if every master had been replaced",
                            false)
                    : new ClusterDifference("they have no master in common", true);
        }
        if (differ(addresses, other.addresses)) {
            return new ClusterDifference("they have no address in common", true);
        }
        if (redacted == other.redacted && differ(prefixes, other.prefixes)) {
            return new ClusterDifference("they have no key pattern in common", !sameAddress);
        }
        return cluster == other.cluster ? null : new ClusterDifference("only one of them is in cluster mode", false);
    }

    private static boolean differ(Set<String> some, Set<String> others) {
        return !some.isEmpty() && !others.isEmpty() && Collections.disjoint(some, others);
    }
}
