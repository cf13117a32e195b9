package dev.rkshard.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The commands by name. Only those on the path that was typed are loaded, which keeps start-up short. */
final class Commands {
    private static final String[][] ALL = {
        {"scan", "cli.ScanCommand"},
        {"report", "cli.ReportCommand"},
        {"diff", "cli.DiffCommand"},
        {"watch", "cli.WatchCommand"},
        {"inspect", "cli.InspectCommand"},
        {"slot", "cli.SlotCommand"},
        {"plan", "cli.PlanCommand"},
        {"plan split", "cli.PlanSplitCommand"},
        {"plan rename", "cli.PlanRenameCommand"},
        {"plan slots", "cli.PlanSlotsCommand"},
        {"plan cluster", "cli.PlanClusterCommand"},
        {"split", "cli.SplitCommand"},
        {"split copy", "cli.SplitCopyCommand"},
        {"split verify", "cli.SplitVerifyCommand"},
        {"split retire", "cli.SplitRetireCommand"},
        {"split purge", "cli.SplitPurgeCommand"},
        {"split abort", "cli.SplitAbortCommand"},
        {"shell", "shell.ShellCommand"},
        {"demo", "cli.DemoCommand"},
        {"completion", "cli.CompletionCommand"},
    };

    private Commands() {}

    static void addTo(CommandLine root, Invocation invocation, @Nullable String typed) {
        boolean known = false;
        for (String[] entry : ALL) {
            known |= entry[0].equals(typed);
        }
        for (String[] entry : ALL) {
            String[] path = entry[0].split(" ", -1);
            if (!known || path[0].equals(typed)) {
                try {
                    java.lang.reflect.Constructor<?> constructor =
                            Class.forName("dev.rkshard." + entry[1]).getDeclaredConstructor(Invocation.class);
                    constructor.setAccessible(true);
                    CommandLine parent = path.length == 1
                            ? root
                            : requireNonNull(root.getSubcommands().get(path[0]));
                    parent.addSubcommand(path[path.length - 1], constructor.newInstance(invocation));
                } catch (ClassNotFoundException e) {
                    // Not built yet.
                } catch (ReflectiveOperationException e) {
                    throw new LinkageError(e.getMessage(), e);
                }
            }
        }
    }
}
