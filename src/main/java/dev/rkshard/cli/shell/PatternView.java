package dev.rkshard.cli.shell;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "pattern",
        aliases = "patterns",
        description = "List the key patterns, or show one.",
        footer = {"%nExamples:", "  pattern", "  pattern cart:<id>", "  pattern order:*"})
final class PatternView extends ReportView {
    @Parameters(
            paramLabel = "PATTERN",
            arity = "0..1",
            description = "A pattern as the report writes it, a glob, or one of its keys.")
    @Nullable
    String text;

    @Override
    void show() {
        List<PatternStats> found = text == null ? keyspace.patterns() : find(keyspace.patterns(), text);
        list(
                text == null ? "patterns" : "such pattern",
                Ranking.withCostly(found, PatternStats::rates),
                rows -> ReportTables.patterns(survey, rows));
        if (keyspace.unlistedPatterns() > 0 && (text == null || found.isEmpty())) {
            page.paragraph("It leaves out " + Units.count(keyspace.unlistedPatterns(), "lighter pattern") + ".");
        }
        if (text == null || found.size() != 1) {
            return;
        }
        PatternStats row = found.get(0);
        page.blank();
        fact("Pattern", row.pattern());
        fact("Example", row.example());
        Owner owner = keyspace.ownerOf(row.pattern());
        if (owner != null) {
            fact("Owner", owner.phrase(row.pattern()));
        }
        fact(
                "Too big",
                row.keys() == null
                        ? null
                        : Units.count(row.oversizedKeys(), "key") + (survey.isTriage() ? " in the sample" : ""));
        load(row.rates());
        costs(cost -> !cost.publishes() && row.pattern().equals(cost.pattern()));
        problems(finding -> row.pattern().equals(finding.subject().pattern())
                || finding.subject().toString().equals(row.pattern().toString()));
        tags(tag -> row.pattern().equals(tag.pattern()));
        keys(key -> row.pattern().equals(key.pattern()));
    }

    private static List<PatternStats> find(List<PatternStats> patterns, String text) {
        if (text.contains("*")
                && patterns.stream().noneMatch(row -> row.pattern().toString().equals(text))) {
            Glob glob = Glob.parse(text);
            return patterns.stream()
                    .filter(row -> glob.matches(row.example())
                            || glob.matches(KeyName.parse(row.pattern().toString())))
                    .toList();
        }
        List<KeyPattern> known = patterns.stream().map(PatternStats::pattern).toList();
        KeyPattern typed = KeyPattern.parse(text);
        KeyPattern wanted = known.contains(typed) ? typed : new PatternIndex(known).findStrictly(KeyName.parse(text));
        return patterns.stream().filter(row -> row.pattern().equals(wanted)).toList();
    }
}
