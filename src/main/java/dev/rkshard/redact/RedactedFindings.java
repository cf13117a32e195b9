package dev.rkshard.redact;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.Rules;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Gives findings the words that the rules find for the redacted survey, so that no sentence has to be searched for
 * names. What a gate goes by stays as it was: id, severity, measure and acceptance.
 */
final class RedactedFindings {
    private record Identity(FindingCode code, Finding.SubjectKind kind, String subject, Finding.Unit unit) {
        static Identity of(Finding finding, String subject) {
            return new Identity(
                    finding.code(),
                    finding.about().subjectKind(),
                    subject,
                    finding.measure().unit());
        }
    }

    private RedactedFindings() {}

    static List<Finding> of(List<Finding> plain, Survey redacted, Names names, Prose prose) {
        Map<Identity, Deque<Finding>> reworded = Rules.judge(redacted, null).findings().stream()
                .collect(Collectors.groupingBy(
                        finding -> Identity.of(finding, finding.subject()), Collectors.toCollection(ArrayDeque::new)));
        List<Finding> findings = new ArrayList<>();
        for (Finding finding : plain) {
            Finding.Subject about = subject(finding, names);
            Finding twin = reworded.getOrDefault(Identity.of(finding, about.subject()), new ArrayDeque<>())
                    .poll();
            Finding words = twin != null ? twin : inFiguresOnly(finding, about);
            findings.add(new Finding(
                    finding.id(),
                    finding.code(),
                    finding.severity(),
                    about,
                    finding.measure(),
                    words.message(),
                    words.advice(),
                    words.command(),
                    finding.causedBy(),
                    words.diagnosis(),
                    RedactedSurvey.ifKnown(finding.accepted(), prose::reason)));
        }
        return findings;
    }

    private static Finding.Subject subject(Finding finding, Names names) {
        Finding.Subject plain = finding.about();
        KeyPattern pattern = RedactedSurvey.ifKnown(plain.pattern(), names::pattern);
        String subject =
                switch (plain.subjectKind()) {
                    case KEY -> names.key(KeyName.parse(plain.subject())).toString();
                    case TAG -> names.tag(KeyName.parse(plain.subject())).toString();
                    case PATTERN -> pattern != null ? pattern.toString() : names.glob(plain.subject());
                    case SLOT, SHARD -> plain.subject();
                };
        return new Finding.Subject(subject, plain.subjectKind(), plain.shard(), pattern);
    }

    /** For a finding in a saved report that today's rules would not make. */
    private static Finding inFiguresOnly(Finding finding, Finding.Subject about) {
        Finding.Measure measure = finding.measure();
        return new Finding(
                finding.id(),
                finding.code(),
                finding.severity(),
                about,
                measure,
                about.subject() + " is at " + Units.count(measure.value()) + " "
                        + measure.unit().name().toLowerCase(Locale.ROOT).replace('_', ' ')
                        + (measure.limit() == null
                                ? "."
                                : ", against a limit of " + Units.count(measure.limit()) + "."),
                "The advice is in the report that this one was made from.",
                null,
                null,
                null,
                null);
    }
}
