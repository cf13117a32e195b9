package dev.rkshard.cli;

import dev.rkshard.model.Failure;
import dev.rkshard.tally.TallySettings;
import java.util.Set;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Everything that says what to survey and how. Every command that needs a survey has these. */
public final class SourceOptions {
    private static final int MOST_LISTED = 10_000;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    ScopeOptions scope = new ScopeOptions();

    @Mixin
    HeatOptions heat = new HeatOptions();

    @Mixin
    LiveScanOptions live = new LiveScanOptions();

    @Option(
            names = "--top",
            paramLabel = "COUNT",
            description = "How many keys and tags the report lists, from 20 up. Default: 50.")
    int top = TallySettings.DEFAULT_TOP;

    /** Whether the command line names a source. */
    public boolean isGiven() {
        return connection.isGiven();
    }

    public Surveyed survey(Invocation invocation, SurveyRequest request) {
        if (top < 20 || top > MOST_LISTED) {
            throw Failure.usage("--top must be from 20 to " + MOST_LISTED + ".");
        }
        return new LiveSurvey(connection, scope, heat, live)
                .run(invocation, request, new TallySettings(request.limits(), request.budgets(), top, Set.of()));
    }
}
