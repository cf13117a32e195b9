package dev.rkshard.cli.shell;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "tag",
        aliases = "tags",
        description = "List the top hash tags, or show one.",
        footer = {"%nExamples:", "  tag", "  tag shop:1", "  tag {shop:1}"})
final class TagView extends ReportView {
    @Parameters(paramLabel = "TAG", arity = "0..1", description = "With or without its braces.")
    @Nullable
    KeyName typed;

    @Override
    void show() {
        if (typed == null) {
            list("tags", Ranking.withCostly(keyspace.tags(), TagStats::rates), rows -> ReportTables.tags(survey, rows));
            return;
        }
        KeyName name = requireNonNullElse(typed.tag(), typed);
        TagStats tag = keyspace.tags().stream()
                .filter(row -> row.tag().name().equals(name))
                .findFirst()
                .orElse(null);
        if (tag == null) {
            int slot = new HashTag(name).slot();
            page.paragraph("{" + name + "} is not among the report's top tags. It hashes to slot " + slot + ", on "
                    + SlotView.owner(survey, slot) + ".");
        } else {
            page.table(ReportTables.tags(survey, List.of(tag))).blank();
            fact("Example", tag.example());
            fact("Pattern", tag.pattern());
            owner(keyspace.ownerOf(tag.tag()));
            Long largest = tag.largestKeyBytes();
            fact(
                    "Largest",
                    largest == null
                            ? null
                            : tag.margin().sampledKeys() != null
                                    ? "≥" + Units.bytes(largest)
                                    : ReportTables.sum(largest, survey, tag.shard()));
            load(tag.rates());
        }
        problems(about(Subject.Kind.TAG, name));
        keys(key -> name.equals(key.key().tag()));
    }
}
