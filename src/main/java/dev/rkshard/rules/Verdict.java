package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sentence that a report opens with. */
final class Verdict {
    private Verdict() {}

    static Text of(Survey survey, List<Finding> findings) {
        List<String> silent = survey.shardsWithoutInfo();
        Text judgement = judgement(survey, findings)
                .plus(
                        silent.isEmpty()
                                ? ""
                                : " Memory was not measured on " + UnheardShards.brief(silent)
                                        + ", where INFO is denied, so a full master would be missed.");
        return survey.isTriage() ? Text.of("Triage: ", judgement, TriageVerdict.bigKeys(survey)) : judgement;
    }

    private static Text judgement(Survey survey, List<Finding> findings) {
        String incomplete = survey.gaps().isEmpty()
                ? ""
                : survey.trafficOnly()
                        ? "TRAFFIC ONLY: no key was read, so big keys and memory are unknown. "
                        : "INCOMPLETE: part of the keyspace was not read, so totals are too low and problems may be missing. ";
        List<Report.Problem> all = Report.problems(findings);
        Finding lead = Report.lead(all);
        if (lead == null) {
            return Text.of(incomplete + noProblems(survey, findings))
                    .plus(findings.stream()
                            .filter(finding -> finding.code().equals(BusyShardRule.CODE) && finding.accepted() == null)
                            .findFirst()
                            .map(busiest -> Text.of(" ", busiest.explanation().message()))
                            .orElse(Text.EMPTY));
        }
        long critical = all.stream()
                .filter(problem -> problem.severity() == Severity.CRITICAL)
                .count();
        long minor = all.stream()
                .filter(problem -> problem.severity() == Severity.INFO)
                .count();
        return Text.of(incomplete + Units.count(all.size() - minor, "problem"))
                .plusIf(critical > 0, ", " + critical + " critical")
                .plusIf(minor > 0, ", and " + minor + " to note")
                .plus(
                        ". ",
                        lead.explanation().message(),
                        elsewhere(all, lead),
                        (" " + unchecked(survey)).stripTrailing())
                .plusIf(survey.heat().measured() || !UnheardShards.of(survey).isEmpty(), unsampled(survey));
    }

    private static String elsewhere(List<Report.Problem> problems, Finding lead) {
        long others = problems.stream()
                .map(problem -> Stream.concat(Stream.of(problem.cause()), problem.effects().stream())
                        .toList())
                .filter(findings -> findings.contains(lead))
                .flatMap(List::stream)
                .filter(finding -> !finding.equals(lead) && finding.isLike(lead) && finding.severity() != Severity.INFO)
                .count();
        return others == 0 ? "" : " The same problem is on " + Units.count(others, "more node") + ".";
    }

    private static String noProblems(Survey survey, List<Finding> findings) {
        if (!survey.gaps().isEmpty()) {
            return survey.trafficOnly()
                    ? "No request rate is over a limit."
                    : "Nothing is over a limit in what was read.";
        }
        List<String> unheard = UnheardShards.of(survey);
        if (!unheard.isEmpty()) {
            return "Hot keys were not measured on " + UnheardShards.brief(unheard)
                    + ", where there is load to explain. Nothing that was measured is over a limit."
                    + (" " + unchecked(survey)).stripTrailing()
                    + (survey.sizesMeasured() ? "" : " Sizes in bytes were not measured.");
        }

        long accepted =
                findings.stream().filter(finding -> finding.accepted() != null).count();
        String verdict = requireNonNullElse(survey.totals().keys(), 0L) == 0
                ? (survey.scope().equals(Scope.ALL) ? "There are no keys." : "There are no keys in this scope.")
                : survey.isTriage()
                        ? (TriageVerdict.nothingFound(survey) + " " + unchecked(survey)).strip()
                        : !unchecked(survey).isEmpty()
                                ? unchecked(survey) + " No other problems found."
                                : accepted > 0
                                        ? "No problems but " + Units.count(accepted, "accepted finding") + "."
                                        : "No problems found.";
        return verdict
                + (survey.sizesMeasured() ? "" : " Sizes in bytes were not measured.")
                + (survey.heat().measured() ? unsampled(survey) : " Heat was not measured.");
    }

    private static String unchecked(Survey survey) {
        long keys = survey.uncheckedLengths();
        long streams = survey.unaskedStreams();
        List<String> doubts = new ArrayList<>();
        if (keys > 0) {
            doubts.add(Units.count(keys, "cold key") + " may be over a length limit");
        }
        if (streams > 0) {
            doubts.add("the consumer groups of at least " + Units.count(streams, "stream") + " could not be asked for");
        }
        return doubts.isEmpty() ? "" : "Not all was checked: " + String.join(", and ", doubts) + ".";
    }

    /** Hot keys on the other shards must not pass for those of the cluster. */
    private static String unsampled(Survey survey) {
        Set<String> sampled = survey.heat().sources().stream()
                .filter(source -> source.used()
                        && (source.source() == Heat.Kind.LFU
                                || (source.source() == Heat.Kind.MONITOR
                                        && source.node().equals(source.shard()))))
                .map(Heat.Source::shard)
                .collect(Collectors.toCollection(HashSet::new));
        survey.keyspace().slots().stream()
                .filter(slot -> slot.rates().readsPerSec() != null)
                .forEach(slot -> sampled.add(slot.shard()));
        List<String> others = survey.shards().stream()
                .filter(shard -> requireNonNullElse(shard.keys(), 0L) > 0
                        || shard.rates().weight() > 0)
                .map(ShardStats::shard)
                .filter(shard -> !sampled.contains(shard))
                .toList();
        return others.isEmpty() ? "" : " Hot keys were not measured on " + UnheardShards.brief(others) + ".";
    }
}
