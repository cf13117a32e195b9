package dev.rkshard.model.findings;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Sentence;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A survey and the judgement of it.
 *
 * @param verdict the one sentence to read first
 * @param sizing how many masters the data and traffic call for, in one line
 * @param redacted whether ids in key names were replaced
 * @param codes the kinds of finding that it was judged for
 * @param findings worst first
 */
public record Report(
        Text verdict,
        @Sentence @Nullable String sizing,
        boolean redacted,
        List<FindingCode> codes,
        List<Finding> findings,
        Survey survey) {
    /** A finding with those that follow from it. */
    public record Problem(Finding cause, List<Finding> effects) {
        public Severity severity() {
            return Stream.concat(Stream.of(cause), effects.stream())
                    .filter(finding -> finding.accepted() == null)
                    .map(Finding::severity)
                    .max(Comparator.naturalOrder())
                    .orElse(Severity.INFO);
        }

        private Stream<Finding> aboutShards() {
            return Stream.concat(effects.stream(), Stream.of(cause))
                    .filter(finding -> finding.isAbout(Subject.Kind.SHARD));
        }

        /** Below 0 unless it overloads a shard; else the share of its CPU or memory that it is known to bring one to. */
        private double urgency() {
            return severity() == Severity.INFO
                    ? -1
                    : aboutShards().mapToDouble(Report::urgency).max().orElse(-1);
        }
    }

    public List<Problem> problems() {
        return problems(findings);
    }

    /** Groups related findings. The one that overloads a shard most comes first, since that is the incident; then the worst. */
    public static List<Problem> problems(List<Finding> findings) {
        Set<String> ids = findings.stream().map(Finding::id).collect(Collectors.toSet());
        Map<String, List<Finding>> effects = findings.stream()
                .filter(finding -> ids.contains(finding.causedBy()))
                .collect(Collectors.groupingBy(finding -> requireNonNull(finding.causedBy())));
        List<Problem> problems = findings.stream()
                .filter(finding -> !ids.contains(finding.causedBy()))
                .map(cause -> new Problem(cause, effects.getOrDefault(cause.id(), List.of())))
                .sorted(Comparator.comparingDouble(Problem::urgency)
                        .thenComparing(Problem::severity)
                        .reversed())
                .toList();
        return Stream.concat(
                        problems.stream().limit(1),
                        problems.stream()
                                .skip(1)
                                .sorted(Comparator.comparing(Problem::severity).reversed()))
                .toList();
    }

    /** The finding whose message the verdict repeats; null if none of these is above {@code info}. */
    public static @Nullable Finding lead(List<Problem> problems) {
        return problems.stream()
                .filter(problem -> problem.severity() != Severity.INFO)
                .findFirst()
                .map(first -> first.aboutShards()
                        .filter(finding -> urgency(finding) >= 0)
                        .max(Comparator.comparingDouble(Report::urgency))
                        .orElse(first.cause()))
                .orElse(null);
    }

    private static double urgency(Finding aboutShard) {
        Measure measure = aboutShard.measure();
        if (measure.unit() == Measure.Unit.CPU_PERCENT || measure.unit() == Measure.Unit.MAXMEMORY_PERCENT) {
            return measure.value();
        }
        return measure.isTraffic() ? 1 : aboutShard.diagnosis() != null ? 0 : -1;
    }
}
