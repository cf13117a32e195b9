package dev.rkshard.cli.shell;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.traffic.KeyUsage;
import dev.rkshard.report.Ranking;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.StreamGroupsSection;
import dev.rkshard.rules.BigKeyRule;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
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
    void show() {
        KeyName wanted = name;
        if (wanted == null) {
            list("keys", keyspace.bigKeys(), ReportTables::bigKeys);
            part("Hot keys", Ranking.hottest(keyspace.hotKeys()), key -> true, ReportTables::hotKeys);
            return;
        }
        Map<Integer, KeyStats> byDatabase = new TreeMap<>();
        Stream.concat(keyspace.bigKeys().stream(), keyspace.hotKeys().stream())
                .filter(key -> key.key().equals(wanted.abbreviated()))
                .forEach(key -> byDatabase.putIfAbsent(key.db(), key));
        if (byDatabase.isEmpty()) {
            fact("Key", wanted);
            fact("Slot", wanted.slot() + " on " + SlotView.owner(survey, wanted.slot()));
            page.paragraph(
                            "It is not among the report's top keys, so the report cannot say whether it exists. Ask the cluster:")
                    .command(2, "inspect " + ShellWords.quote(wanted));
            return;
        }
        byDatabase.values().forEach(this::describe);
        costs(cost -> wanted.abbreviated().equals(cost.key()));
        Set<KeyPattern> bigIn = byDatabase.values().stream()
                .filter(key -> survey.limits().excess(key.size()) > 1)
                .flatMap(key -> Stream.ofNullable(key.pattern()))
                .collect(Collectors.toCollection(HashSet::new));
        problems(about(Subject.Kind.KEY, wanted.abbreviated())
                .or(finding -> finding.code().equals(BigKeyRule.CODE)
                        && bigIn.contains(finding.subject().name())));
    }

    private void describe(KeyStats key) {
        KeySize size = key.size();
        fact("Key", ReportTables.name(key));
        fact("Slot", key.slot() + " on " + key.shard());
        fact("Pattern", key.pattern());
        owner(keyspace.ownerOf(key.id()));
        if (Boolean.FALSE.equals(key.exists())) {
            fact("Size", "asked for, but absent");
        } else {
            fact("Type", size.type());
            fact("Size", size.bytes() == null ? null : ReportTables.bytes(size));
            String noun = size.type() == null ? null : size.type().elementNoun();
            fact("Length", size.elements() == null || noun == null ? null : Units.count(size.elements()) + " " + noun);
            fact("TTL", ReportTables.ttl(size));
        }
        load(key.rates());
        KeyUsage usage = key.usage();
        if (usage != null && !usage.commands().isEmpty()) {
            fact("Commands", String.join(", ", usage.commands()));
        }
        if (usage != null && !usage.with().isEmpty()) {
            fact("Used with", Text.join(", ", usage.with().stream()));
        }
        for (Figure figure : Figure.values()) {
            Double value = key.figures().get(figure);
            if (value != null && !(figure.isTraffic() && value == 0)) {
                fact(figure.label(), figure.show(value));
            }
        }
        StreamGroupsSection.write(page, size);
    }
}
