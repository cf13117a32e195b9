package dev.rkshard.cli;

import dev.rkshard.shell.ShellCommand;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The commands by name. Only the one that was typed is loaded, which keeps start-up short. */
final class Commands {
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

    private Commands() {}

    /** Adds them all if {@code typed} names none. */
    static void addTo(CommandLine root, Invocation invocation, @Nullable String typed) {
        for (String name : typed != null && NAMES.contains(typed) ? List.of(typed) : NAMES) {
            root.addSubcommand(name, create(name, invocation));
        }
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
            case "split" ->
                new CommandLine(new SplitCommand())
                        .addSubcommand(new SplitBeginCommand(invocation))
                        .addSubcommand(new SplitCopyCommand(invocation))
                        .addSubcommand(new SplitVerifyCommand(invocation))
                        .addSubcommand(new SplitRetireCommand(invocation))
                        .addSubcommand(new SplitPurgeCommand(invocation))
                        .addSubcommand(new SplitSettleCommand(invocation))
                        .addSubcommand(new SplitCopyBackCommand(invocation))
                        .addSubcommand(new SplitAbortCommand(invocation));
            case "shell" -> new ShellCommand(invocation);
            case "demo" -> new DemoCommand(invocation);
            case "completion" -> new CompletionCommand(invocation);
            default -> throw new IllegalArgumentException(name);
        };
    }
}
