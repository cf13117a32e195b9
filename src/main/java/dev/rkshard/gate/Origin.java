package dev.rkshard.gate;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.gate.Baseline.ClusterDifference;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.redact.Redactor;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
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
        boolean cluster = survey.source().cluster();
        Set<String> masters = survey.shards().stream()
                .map(shard -> cluster ? shard.server().nodeId() : null)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        Set<String> addresses = survey.source().kind() == Source.Kind.LIVE ? addresses(survey) : Set.of();
        return new Origin(
                cluster, masters, addresses, survey.complete() ? prefixes(survey) : Set.of(), report.redacted());
    }

    private static Set<String> prefixes(Survey survey) {
        return survey.keyspace().patterns().stream()
                .map(stats -> Redactor.shape(stats.pattern().toString()).replaceFirst("(?s)^[{]?(\\p{L}*).*", "$1"))
                .collect(Collectors.toSet());
    }

    private static Set<String> addresses(Survey survey) {
        Set<String> addresses = new HashSet<>();
        for (ShardStats shard : survey.shards()) {
            addresses.add(shard.shard());
            addresses.add(requireNonNullElse(shard.coverage().scannedNode(), shard.shard()));
        }
        List<String> arguments = survey.source().arguments();
        int seeds = arguments.indexOf("--cluster") + 1;
        if (seeds > 0 && seeds < arguments.size()) {
            addresses.addAll(List.of(arguments.get(seeds).split(",", -1)));
        }
        return addresses;
    }

    /** Null if nothing speaks against one cluster. */
    @Nullable
    ClusterDifference differenceFrom(Origin other) {
        if (!Collections.disjoint(masters, other.masters)) {
            return null;
        }
        boolean sameAddress = !Collections.disjoint(addresses, other.addresses);
        if (differ(masters, other.masters)) {
            String sign = sameAddress
                    ? "they share an address but no master, as they also would if every master had been replaced"
                    : "they have no master in common";
            return new ClusterDifference(sign, !sameAddress);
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
