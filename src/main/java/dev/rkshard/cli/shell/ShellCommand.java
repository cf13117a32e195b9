package dev.rkshard.cli.shell;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.Reads;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "shell",
        description = "Scan once or open a report, then drill down, inspect and plan. Piped input is a script.",
        footer = {
            "%nExamples:",
            "  rkshard shell --cluster 10.0.0.1:7001",
            "  rkshard shell report.json",
            "  echo 'key cart:1001' | rkshard shell report.json"
        })
public final class ShellCommand extends Subcommand {
    private final ShellCommands commands;

    @Parameters(paramLabel = "FILE.json", arity = "0..1", description = "A saved report to start with.")
    @Reads(report = true)
    @Nullable
    Path file;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    /** {@code commandLine} gives the command line's own tree for a typed command. */
    public ShellCommand(Function<@Nullable String, CommandLine> commandLine) {
        this.commands = new ShellCommands(commandLine);
    }

    @Override
    public ExitCode call(Invocation invocation) {
        if (file != null) {
            OpenCommand.open(invocation, file);
        }
        if (connection.isGiven()) {
            ConnectCommand.connect(invocation, connection);
        }
        Shell shell = new Shell(invocation, commands);
        return invocation.terminals().in() ? shell.converse() : shell.runScript();
    }
}
