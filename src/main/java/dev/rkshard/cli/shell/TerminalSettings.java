package dev.rkshard.cli.shell;

import java.io.IOException;
import org.jline.utils.ExecHelper;
import org.jspecify.annotations.Nullable;

/**
 * Puts the terminal's settings back when the shell ends, since JLine's native provider loses the line's speed. Its other
 * provider runs stty around every prompt, where a second Ctrl-C would kill that and leave the terminal raw.
 */
final class TerminalSettings implements AutoCloseable {
    private final @Nullable String saved = stty("-g");

    private static @Nullable String stty(String argument) {
        try {
            return ExecHelper.exec(true, "stty", argument).strip();
        } catch (IOException e) {
            // Without stty, or once the terminal has gone, there is nothing to put back.
            return null;
        }
    }

    @Override
    public void close() {
        if (saved != null) {
            // The interrupt that ends a wait for a line would end the wait for stty too.
            boolean unused = Thread.interrupted();
            stty(saved);
        }
    }
}
