package dev.rkshard.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.cli.Cli;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.support.Run;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
    private static Invocation silent() {
        return new Invocation(
                InputStream.nullInputStream(),
                new PrintWriter(new StringWriter()),
                new PrintWriter(new StringWriter()),
                Map.of(),
                Invocation.Terminals.NONE,
                new Cancellation(),
                new Workspace());
    }

    private static Stream<String> paths(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec().qualifiedName()),
                command.getSubcommands().values().stream().distinct().flatMap(HelpTest::paths));
    }

    static Stream<String> commands() {
        return paths(Cli.commandLine(null));
    }

    static Stream<String> shellCommands() {
        return paths(new ShellCommands(Cli::commandLine).tree(silent(), List.of(), () -> {}))
                .filter(path -> commands().noneMatch(path::equals) || path.matches("rkshard( slot)?"));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasExamplesThatParse(String command) {
        String help =
                Run.of(TypedLine.split(command).arguments(), "--help").expect(0).out();

        assertThat(help.lines()).allMatch(line -> line.length() <= 100);
        assertThat(examples(help)).anyMatch(example -> example.contains(command));
        examples(help).stream()
                .filter(example -> example.startsWith("rkshard"))
                .map(example ->
                        TypedLine.split(example.replaceFirst(" [|>] .*", "")).arguments())
                .forEach(words -> Cli.commandLine(null).parseArgs(words.toArray(String[]::new)));
    }

    @ParameterizedTest
    @MethodSource("shellCommands")
    void everyShellCommandHasExamplesThatParse(String command) {
        String help = Run.with(Map.of(), command.replace("rkshard", "help"), new Cancellation(), "shell")
                .expect(0)
                .out();

        assertThat(examples(help)).isNotEmpty();
        examples(help).stream()
                .map(example ->
                        ShellCommands.resolveHelp(TypedLine.split(example).arguments()))
                .forEach(words -> new ShellCommands(Cli::commandLine)
                        .tree(silent(), words, () -> {})
                        .parseArgs(words.toArray(String[]::new)));
    }

    private static List<String> examples(String help) {
        assertThat(help).contains("\nExamples:\n");
        return help.substring(help.indexOf("\nExamples:\n"))
                .replace("\\\n", "")
                .lines()
                .filter(line -> line.startsWith("  "))
                .map(String::strip)
                .toList();
    }
}
