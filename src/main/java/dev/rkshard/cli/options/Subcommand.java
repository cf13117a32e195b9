package dev.rkshard.cli.options;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.terminal.Invocation;
import picocli.CommandLine.Command;

/** A command: its fields are its options. It reads them, calls one service and renders the result. */
@Command(sortOptions = false, abbreviateSynopsis = true)
public abstract class Subcommand {
    public abstract ExitCode call(Invocation invocation);
}
