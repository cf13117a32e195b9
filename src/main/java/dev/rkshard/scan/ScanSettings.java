package dev.rkshard.scan;

import dev.rkshard.model.survey.ReplicaUse;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Source;
import dev.rkshard.tally.TallySettings;
import java.time.Duration;

/**
 * How to scan.
 *
 * @param exact walk big keys in full rather than sample them
 * @param retryFor how long a shard may make no progress before it is given up
 */
public record ScanSettings(
        Source source,
        Scope scope,
        TallySettings tally,
        double maxLoadPercent,
        boolean exact,
        ReplicaUse replicaUse,
        Duration retryFor) {}
