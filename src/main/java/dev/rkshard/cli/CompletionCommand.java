package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Parameters;

@Command(
        name = "completion",
        description = "Print a script that makes Tab complete commands and options in bash or zsh.",
        footer = {
            "%nExamples:",
            "  source <(rkshard completion)",
            "  rkshard completion bash > ~/.local/share/bash-completion/completions/rkshard"
        })
final class CompletionCommand extends Subcommand {
    enum Shell {
        BASH,
        ZSH
    }

    @Parameters(paramLabel = "bash|zsh", arity = "0..1", description = "One script serves both.")
    Shell shell = Shell.BASH;

    @Override
    public ExitCode call(Invocation invocation) {
        CommandLine root = Cli.commandLine(null);
        offerDocumentedChoices(root.getCommandSpec());
        invocation.out().print(AutoComplete.bash("rkshard", root));
        return ExitCode.DONE;
    }

    /** Picocli would offer an enum's Java names, and values that the option refuses. */
    private static void offerDocumentedChoices(CommandSpec command) {
        for (OptionSpec option : List.copyOf(command.options())) {
            if (option.paramLabel().contains("|")) {
                command.remove(option);
                command.addOption(option.toBuilder()
                        .completionCandidates(List.of(option.paramLabel().split("\\|", -1)))
                        .build());
            }
        }
        command.subcommands().values().forEach(child -> offerDocumentedChoices(child.getCommandSpec()));
    }
}
