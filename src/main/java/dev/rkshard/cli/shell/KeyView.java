package dev.rkshard.cli.shell;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.traffic.KeyUsage;
import dev.rkshard.report.Document;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import dev.rkshard.rules.BigKeyRule;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "key",
        aliases = "keys",
        description = "List the biggest and hottest keys, or show one.",
        footer = {"%nExamples:", "  key", "  key cart:1001", "  key 'name with spaces'", "  key raw:\\xff\\x00"})
final class KeyView extends ReportView {
    @Parameters(paramLabel = "KEY", arity = "0..1", description = "A key name; \\xhh is any byte and \\\\ a backslash.")
    @Nullable
    KeyName name;

    @Override
    void show(Report report, Document page) {
        Keyspace keyspace = report.survey().keyspace();
        KeyName wanted = name;
        if (wanted == null) {
            list(page, "keys", keyspace.bigKeys(), ReportTables::bigKeys);
            part(page, "Hot keys", Ranking.hottest(keyspace.hotKeys()), key -> true, ReportTables::hotKeys);
            return;
        }
        Map<Integer, KeyStats> byDatabase = new TreeMap<>();
        Stream.concat(keyspace.bigKeys().stream(), keyspace.hotKeys().stream())
                .filter(key -> key.key().equals(wanted.abbreviated()))
                .forEach(key -> byDatabase.putIfAbsent(key.db(), key));
        if (byDatabase.isEmpty()) {
            fact(page, "Key", wanted);
            fact(page, "Slot", wanted.slot() + " on " + SlotView.owner(report.survey(), wanted.slot()));
            page.paragraph(
                            "It is not among the report's top keys, so the report cannot say whether it exists. Ask the cluster:")
                    .command(2, "inspect " + ShellWords.quote(wanted));
            return;
        }
        byDatabase.values().forEach(key -> describe(page, key));
        costs(page, report.survey(), cost -> wanted.abbreviated().equals(cost.key()));
        problems(
                page,
                report,
                about(Subject.Kind.KEY, wanted.abbreviated())
                        .or(finding -> finding.code().equals(BigKeyRule.CODE)
                                && byDatabase.values().stream()
                                        .anyMatch(
                                                key -> report.survey().limits().excess(key.size()) > 1
                                                        && key.pattern() != null
                                                        && key.pattern()
                                                                .equals(finding.subject()
                                                                        .name()))));
    }

    private static void describe(Document page, KeyStats key) {
        KeySize size = key.size();
        fact(page, "Key", ReportTables.name(key));
        fact(page, "Slot", key.slot() + " on " + key.shard());
        fact(page, "Pattern", key.pattern());
        if (Boolean.FALSE.equals(key.exists())) {
            fact(page, "Size", "asked for, but absent");
        } else {
            fact(page, "Type", size.type());
            fact(page, "Size", size.bytes() == null ? null : ReportTables.bytes(size));
            fact(
                    page,
                    "Length",
                    size.elements() == null || size.type() == null
                            ? null
                            : Units.count(size.elements()) + " " + size.type().elementNoun());
            fact(page, "TTL", ReportTables.ttl(size));
        }
        load(page, key.rates());
        KeyUsage usage = key.usage();
        if (usage != null && !usage.commands().isEmpty()) {
            fact(page, "Commands", String.join(", ", usage.commands()));
        }
        if (usage != null && !usage.with().isEmpty()) {
            fact(page, "Used with", Text.join(", ", usage.with().stream()));
        }
        for (Figure figure : Figure.values()) {
            Double value = key.figures().get(figure);
            if (value != null && !(figure.isTraffic() && value == 0)) {
                fact(page, figure.label(), figure.show(value));
            }
        }
    }
}
