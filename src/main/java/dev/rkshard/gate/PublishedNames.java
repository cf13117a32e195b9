package dev.rkshard.gate;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.redact.Redactor;
import dev.rkshard.rules.FindingIds;
import java.util.List;

/** Tells the gate how reports hide names. */
public final class PublishedNames implements Redaction {
    @Override
    public Scope scope(Scope scope) {
        return Redactor.scope(scope);
    }

    @Override
    public String groupId(Report report, KeyPattern pattern) {
        Finding group = new Finding(
                "",
                FindingCode.BIG_KEY,
                Severity.WARNING,
                new Finding.Subject(pattern.toString(), Finding.SubjectKind.PATTERN, null, pattern),
                new Finding.Measure(0, null, Finding.Unit.KEYS, null),
                "",
                "",
                null,
                null,
                null,
                null);
        return FindingIds.published(report.withFindings(List.of(group)))
                .findings()
                .get(0)
                .id();
    }
}
