package dev.rkshard.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import java.io.IOError;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jline.reader.Completer;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Reads from the terminal with line editing. It holds the terminal only while it waits for a line, since JLine allows
 * one holder and {@code watch} needs to be it.
 */
final class Keyboard {
    private final Cancellation ending;
    private final Completer completer;
    private final List<String> history;

    Keyboard(Cancellation ending, Completer completer, List<String> history) {
        this.ending = ending;
        this.completer = completer;
        this.history = new ArrayList<>(history);
    }

    /** Null after Ctrl-D; empty after Ctrl-C. */
    @Nullable
    String command(String prompt) {
        try {
            return read(terminal -> {
                LineReader reader = reader(terminal)
                        .parser(new LineParser())
                        .completer(completer)
                        .history(new DefaultHistory())
                        .build();
                history.forEach(reader.getHistory()::add);
                return reader.readLine(prompt.replace("%", "%%"));
            });
        } catch (UserInterruptException e) {
            return "";
        }
    }

    void remember(String command) {
        history.add(HistoryFile.withoutPassword(command));
    }

    /** Asks on behalf of a running command, which Ctrl-C then stops. */
    @Nullable
    String answer(String question, boolean secret) {
        try {
            return read(terminal -> reader(terminal)
                    .build()
                    .readLine(question.replace("%", "%%"), secret ? Character.valueOf('\0') : null));
        } catch (UserInterruptException e) {
            throw Failure.interrupted();
        }
    }

    private static LineReaderBuilder reader(Terminal terminal) {
        return LineReaderBuilder.builder()
                .appName("rkshard")
                .terminal(terminal)
                // Expansion would eat the ! and backslashes of key names.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, false)
                .option(LineReader.Option.COMPLETE_MATCHER_TYPO, false)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "> ");
    }

    private @Nullable String read(Function<Terminal, String> ask) {
        try (Terminal terminal = TerminalBuilder.builder()
                        .system(true)
                        .dumb(true)
                        .encoding(UTF_8)
                        .signalHandler(Terminal.SignalHandler.SIG_IGN)
                        .build();
                Cancellation.Registration unused = ending.onCancel(Thread.currentThread()::interrupt)) {
            terminal.handle(Terminal.Signal.TSTP, Terminal.SignalHandler.SIG_DFL);
            if (terminal.getWidth() == 0) {
                // A terminal that was never told its size, as in some containers, would show no prompt.
                terminal.setSize(new Size(80, 24));
            }
            return ask.apply(terminal);
        } catch (EndOfFileException | IOError e) {
            return null;
        } catch (IOException e) {
            throw new Failure(ExitCode.ACCESS, "Cannot use this terminal: " + e.getMessage() + ".", e);
        }
    }
}
