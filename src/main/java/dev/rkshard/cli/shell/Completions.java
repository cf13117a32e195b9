package dev.rkshard.cli.shell;

import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.ShardStats;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jline.builtins.Completers;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What Tab offers: commands, options and their choices, files, and the names in the current report. */
record Completions(CommandSpec root, Workspace workspace) implements Completer {
    private static final int SLOTS_OFFERED = 25;

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        List<String> before = line.words().subList(0, line.wordIndex());
        CommandSpec command = root;
        for (String word : before) {
            CommandLine child = command.subcommands().get(word);
            command = child == null || word.equals("help") ? command : child.getCommandSpec();
        }
        String previous = before.isEmpty() ? "" : before.get(before.size() - 1);
        OptionSpec option = command.optionsMap().get(previous);
        boolean dash = line.word().startsWith("-");
        Stream<String> offers;
        if (option != null && option.arity().min() > 0) {
            offers = values(command, option, reader, line, candidates);
        } else if (!dash && !command.subcommands().isEmpty()) {
            offers = command.subcommands().keySet().stream();
        } else if (!dash && !command.positionalParameters().isEmpty()) {
            offers = values(command, command.positionalParameters().get(0), reader, line, candidates);
        } else {
            offers = command.options().stream().filter(known -> !known.hidden()).map(OptionSpec::longestName);
        }
        offers.distinct().map(Candidate::new).forEach(candidates::add);
    }

    private Stream<String> values(
            CommandSpec command, ArgSpec argument, LineReader reader, ParsedLine line, List<Candidate> candidates) {
        Class<?> type = argument.auxiliaryTypes()[0];
        if (type == Path.class) {
            new Completers.FileNameCompleter().complete(reader, line, candidates);
            return Stream.empty();
        }
        if (argument.paramLabel().matches("[a-z-]+(\\|[a-z-]+)+")) {
            return Arrays.stream(argument.paramLabel().split("\\|", -1));
        }
        Report report = workspace.report();
        if (report == null) {
            return Stream.empty();
        }
        String kind = type == KeyName.class && argument.paramLabel().equals("TAG")
                ? "tag"
                : type == KeyName.class
                        ? "key"
                        : type == KeyPattern.class
                                ? "pattern"
                                : argument instanceof OptionSpec option
                                        ? option.longestName().substring(2)
                                        : command.name();
        // A name that starts with a dash would be taken for an option.
        return names(kind, report).map(name -> name.startsWith("-") ? "\\x2d" + name.substring(1) : name);
    }

    private static Stream<String> names(String kind, Report report) {
        Keyspace keyspace = report.survey().keyspace();
        return switch (kind) {
            case "key" ->
                Stream.concat(keyspace.bigKeys().stream(), keyspace.hotKeys().stream())
                        .map(key -> key.key().toString());
            case "tag" -> keyspace.tags().stream().map(tag -> tag.tag().toString());
            case "pattern", "from", "to" ->
                keyspace.patterns().stream().map(row -> row.pattern().toString());
            case "shard", "costs" -> report.survey().shards().stream().map(ShardStats::shard);
            case "slot" ->
                ReportView.ranked(keyspace.slots()).stream()
                        .limit(SLOTS_OFFERED)
                        .map(slot -> String.valueOf(slot.slot()));
            case "findings" ->
                report.findings().stream().map(finding -> finding.code().toString());
            default -> Stream.empty();
        };
    }
}
