package dev.rkshard.cli;

import dev.rkshard.model.Failure;
import dev.rkshard.report.Page;
import dev.rkshard.write.Operator;
import java.util.function.LongSupplier;

/** Talks with the user of a split on stderr, and shows progress between its lines. */
final class TerminalOperator implements Operator, AutoCloseable {
    private final Invocation invocation;
    private final boolean agreed;
    private final LongSupplier compared;
    private ProgressLine progress;

    TerminalOperator(Invocation invocation, boolean agreed, LongSupplier compared) {
        this.invocation = invocation;
        this.agreed = agreed;
        this.compared = compared;
        this.progress = progress(invocation, compared);
    }

    private static ProgressLine progress(Invocation invocation, LongSupplier compared) {
        long before = compared.getAsLong();
        return new ProgressLine(invocation, "members compared", () -> compared.getAsLong() - before, () -> 0);
    }

    @Override
    public void confirm(String action) {
        say(action);
        if (!agreed) {
            String answer = Prompt.line(invocation, "Go on? [y/N] ");
            if (answer == null) {
                throw Failure.usage("Nothing was written: this step needs --yes, or a confirmation on stdin.");
            }
            if (!answer.strip().matches("(?i)y|yes")) {
                throw Failure.refused("Nothing was written.");
            }
        }
        progress = progress(invocation, compared);
    }

    @Override
    public void note(String message) {
        say(message);
        progress = progress(invocation, compared);
    }

    private void say(String message) {
        progress.close();
        new Page(false).paragraph(message).toString().lines().forEach(invocation::say);
    }

    @Override
    public void close() {
        progress.close();
    }
}
