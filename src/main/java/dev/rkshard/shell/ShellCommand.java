package dev.rkshard.shell;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.ConnectionOptions;
import dev.rkshard.cli.Invocation;
import dev.rkshard.cli.Reads;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "shell",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Scan once or open a report, then drill down, inspect and plan. Piped input is a script.",
        footer = {
            "%nExamples:",
            "  rkshard shell --cluster 10.0.0.1:7001",
            "  rkshard shell report.json",
            "  echo 'key cart:1001' | rkshard shell report.json"
        })
public final class ShellCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Parameters(paramLabel = "FILE.json", arity = "0..1", description = "A saved report to start with.")
    @Reads(report = true)
    @Nullable
    Path file;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    public ShellCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        if (file != null) {
            OpenCommand.open(invocation, file);
        }
        if (connection.isGiven()) {
            ConnectCommand.connect(invocation, connection);
        }
        Shell shell = new Shell(invocation);
        return invocation.terminals().in() ? shell.converse() : shell.runScript();
    }
}
