package dev.rkshard.cli;

import dev.rkshard.cli.options.CommandRunner;
import dev.rkshard.cli.shell.ShellCommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.write.ApplyCommand;
import dev.rkshard.cli.write.SplitCommand;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The commands by name. Only the one that was typed is loaded, which keeps start-up short. */
public final class Cli {
    private static final List<String> NAMES = List.of(
            "scan",
            "report",
            "diff",
            "watch",
            "inspect",
            "slot",
            "plan",
            "apply",
            "split",
            "shell",
            "demo",
            "completion");

    private Cli() {}

    public static int run(Invocation invocation, String... arguments) {
        CommandLine root = commandLine(invocation, arguments.length == 0 ? null : arguments[0]);
        return CommandRunner.execute(root, invocation, arguments).number();
    }

    /** The command tree: only the typed command if there is one of that name, and else all of them. */
    public static CommandLine commandLine(Invocation invocation, @Nullable String typed) {
        CommandLine root = new CommandLine(new RootCommand());
        for (String name : typed != null && NAMES.contains(typed) ? List.of(typed) : NAMES) {
            root.addSubcommand(name, create(name, invocation));
        }
        return CommandRunner.configure(root, invocation);
    }

    private static Object create(String name, Invocation invocation) {
        return switch (name) {
            case "scan" -> new ScanCommand(invocation);
            case "report" -> new ReportCommand(invocation);
            case "diff" -> new DiffCommand(invocation);
            case "watch" -> new WatchCommand(invocation);
            case "inspect" -> new InspectCommand(invocation);
            case "slot" -> new SlotCommand(invocation);
            case "plan" ->
                new CommandLine(new PlanCommand())
                        .addSubcommand(new PlanSplitCommand(invocation))
                        .addSubcommand(new PlanRenameCommand(invocation))
                        .addSubcommand(new PlanSlotsCommand(invocation))
                        .addSubcommand(new PlanClusterCommand(invocation));
            case "apply" -> new ApplyCommand(invocation);
            case "split" -> SplitCommand.withSteps(invocation);
            case "shell" -> new ShellCommand(invocation, Cli::commandLine);
            case "demo" -> new DemoCommand(invocation);
            case "completion" -> new CompletionCommand(invocation);
            default -> throw new IllegalArgumentException(name);
        };
    }
}
