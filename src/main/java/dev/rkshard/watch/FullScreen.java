package dev.rkshard.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;
import org.jline.utils.Display;
import org.jline.utils.InfoCmp;
import org.jline.utils.NonBlockingReader;

/** Shows a {@link Screen} on the whole terminal until q, and then puts the terminal back as it was. */
public final class FullScreen {
    private static final int POLL_MILLIS = 250;
    private static final int CTRL_C = 3;
    private static final int CTRL_D = 4;

    private FullScreen() {}

    /** Returns true if the user ended it with Ctrl-C. */
    public static boolean show(Screen screen, BooleanSupplier finished) {
        // Signals stay with whoever handles them now: the JVM, or the shell. The native provider would reset the
        // line's speed along with its modes; stty does not.
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .provider("exec")
                .nativeSignals(false)
                .encoding(UTF_8)
                .dumb(true)
                .build()) {
            Attributes original = terminal.enterRawMode();
            Attributes raw = terminal.getAttributes();
            raw.setLocalFlag(Attributes.LocalFlag.ISIG, false);
            terminal.setAttributes(raw);
            terminal.puts(InfoCmp.Capability.enter_ca_mode);
            terminal.puts(InfoCmp.Capability.cursor_invisible);
            try {
                return loop(terminal, screen, finished);
            } finally {
                terminal.puts(InfoCmp.Capability.cursor_normal);
                terminal.puts(InfoCmp.Capability.exit_ca_mode);
                terminal.flush();
                terminal.setAttributes(original);
            }
        } catch (IOException e) {
            throw new Failure(
                    ExitCode.ACCESS,
                    "Cannot use this terminal (" + e.getMessage() + "); --format json prints a line for each window.",
                    e);
        }
    }

    private static boolean loop(Terminal terminal, Screen screen, BooleanSupplier finished) throws IOException {
        Display display = new Display(terminal, true);
        Size shown = new Size();
        while (!finished.getAsBoolean()) {
            Size reported = terminal.getSize();
            Size size = reported.getColumns() > 0 ? reported : new Size(80, 24);
            if (!size.equals(shown)) {
                display.clear();
                display.resize(size.getRows(), size.getColumns());
                shown = size;
            }
            int columns = size.getColumns() - 1;
            List<AttributedString> lines = new ArrayList<>();
            for (Screen.Line line : screen.lines(columns, size.getRows())) {
                AttributedStyle style = line.heading() ? AttributedStyle.INVERSE : AttributedStyle.DEFAULT;
                lines.add(new AttributedString(line.text(), style).columnSubSequence(0, columns));
            }
            display.update(lines, 0);
            int key = terminal.reader().read(POLL_MILLIS);
            if (key == 'q' || key == 'Q' || key == CTRL_C || key == CTRL_D || key == NonBlockingReader.EOF) {
                return key == CTRL_C;
            }
            if (key == 's') {
                screen.nextOrder();
            } else if (key == 'v') {
                screen.nextView();
            }
        }
        return false;
    }
}
