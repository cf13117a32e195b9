package dev.rkshard.cli.shell;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.CommandRunner;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Prompt;
import dev.rkshard.cli.terminal.Workspace;
import java.util.List;
import org.jline.utils.Signals;
import picocli.CommandLine.Model.CommandSpec;

/** Reads commands and runs them, one after another, on one workspace. */
final class Shell {
    private static final int LONGEST_COMMAND = 64 * 1024;

    private final Invocation invocation;
    private final ShellCommands commands;
    private volatile Cancellation running = new Cancellation();
    private boolean ended;

    Shell(Invocation invocation, ShellCommands commands) {
        this.commands = commands;
        this.invocation = invocation;
    }

    /** Runs all of stdin, and ends with the exit code of the first command that failed. */
    ExitCode runScript() {
        ExitCode first = ExitCode.DONE;
        StringBuilder command = new StringBuilder();
        while (!isOver()) {
            String line = Prompt.line(invocation, "");
            ended = line == null;
            command.append(line == null ? "" : line.replaceFirst("^\uFEFF", ""));
            if (command.length() > LONGEST_COMMAND) {
                throw Failure.usage("A command is longer than 64 KiB.");
            }
            if (!ended && TypedLine.split(command.toString()).continued()) {
                command.append('\n');
            } else {
                ExitCode exitCode = run(command.toString());
                first = first == ExitCode.DONE ? exitCode : first;
                command.setLength(0);
            }
        }
        return first;
    }

    ExitCode converse() {
        HistoryFile history = new HistoryFile(invocation);
        Workspace workspace = invocation.workspace();
        CommandSpec root = commands.tree(invocation, List.of(), this::end).getCommandSpec();
        Keyboard keyboard = new Keyboard(invocation.cancellation(), new Completions(root, workspace), history.load());
        workspace.setAsker(keyboard::answer);
        String start = workspace.target() != null ? "Start with scan" : "Start with connect or open";
        invocation.say((workspace.report() != null ? "Try findings" : start)
                + ", or help. Tab completes, Ctrl-C stops a command and Ctrl-D leaves.");
        Object previous = Signals.register("INT", () -> running.cancel());
        try (TerminalSettings unused = new TerminalSettings()) {
            while (!isOver()) {
                String typed = keyboard.command(prompt());
                ended = typed == null;
                runTyped(requireNonNullElse(typed, ""), keyboard, history);
            }
        } finally {
            Signals.unregister("INT", previous);
        }
        return ExitCode.DONE;
    }

    /** A paste can hold several commands. */
    private void runTyped(String typed, Keyboard keyboard, HistoryFile history) {
        for (String command : typed.split("(?<!\\\\)\n|(?<=\\\\\\\\)\n", -1)) {
            if (TypedLine.split(command).words().isEmpty() || isOver()) {
                continue;
            }
            keyboard.remember(command);
            ExitCode exitCode = run(command);
            // What was not understood may be a password in the wrong place.
            if (exitCode != ExitCode.USAGE) {
                history.append(command);
            }
            if (exitCode == ExitCode.INTERRUPTED) {
                return;
            }
        }
    }

    private String prompt() {
        Workspace.Target target = invocation.workspace().target();
        return "rkshard"
                + (target == null ? "" : " " + target.settings().seeds().get(0)) + "> ";
    }

    private boolean isOver() {
        return ended || invocation.cancellation().isCancelled();
    }

    private void end() {
        ended = true;
    }

    private ExitCode run(String command) {
        List<String> words;
        try {
            words = ShellCommands.resolveHelp(TypedLine.split(command).arguments());
        } catch (Failure e) {
            invocation.complain(e.getMessage());
            return e.exitCode();
        }
        if (words.isEmpty()) {
            return ExitCode.DONE;
        }
        Cancellation stop = new Cancellation();
        running = stop;
        Invocation own = invocation.with(stop);
        Workspace.Target before = invocation.workspace().target();
        try (Cancellation.Registration unused = invocation.cancellation().onCancel(stop::cancel)) {
            return CommandRunner.execute(commands.tree(own, words, this::end), own, words.toArray(String[]::new));
        } finally {
            if (words.get(0).equals("demo")) {
                // Its cluster is gone.
                invocation.workspace().setTarget(before);
            }
        }
    }
}
