package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.heat.source.HeatMode;
import dev.rkshard.survey.SurveyRequest;
import dev.rkshard.survey.SurveyResult;
import dev.rkshard.survey.Triage;
import dev.rkshard.tally.TallySettings;
import java.time.Instant;
import picocli.CommandLine.Mixin;

/** What to triage, and how. */
public final class TriageOptions {
    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    HeatOptions heat = new HeatOptions();

    @Mixin
    LoadOptions load = new LoadOptions();

    public SurveyResult survey(Invocation invocation, SurveyRequest request) {
        if (heat.mode == HeatMode.LFU) {
            throw Failure.usage("--heat lfu ranks every key's counter, and a triage sees only a sample. Use scan.");
        }
        Triage triage = new Triage(
                heat.settings(),
                TallySettings.DEFAULT_TOP,
                connection.target(invocation).arguments(),
                load.percent());
        Instant startedAt = Instant.now();
        return connection.run(invocation, cluster -> triage.run(cluster, startedAt, request, invocation));
    }
}
