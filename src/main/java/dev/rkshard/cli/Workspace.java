package dev.rkshard.cli;

import dev.rkshard.model.Report;
import dev.rkshard.redis.ConnectionSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What outlasts one command in the shell. On the command line it starts empty. */
public final class Workspace {
    /**
     * A cluster that has been reached.
     *
     * @param arguments the options that reach it again, without any secret
     */
    public record Target(ConnectionSettings settings, List<String> arguments) {}

    private @Nullable Report report;
    private @Nullable Target target;

    /** The report that was last made or opened. */
    public @Nullable Report report() {
        return report;
    }

    public void setReport(Report latest) {
        report = latest;
    }

    /** What commands connect to when they are given no --cluster. */
    public @Nullable Target target() {
        return target;
    }

    public void setTarget(Target latest) {
        target = latest;
    }
}
