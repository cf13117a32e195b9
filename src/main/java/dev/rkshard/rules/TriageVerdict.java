package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.survey.SampleStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;

/** What a triage's verdict has to say of its own reach. */
final class TriageVerdict {
    private TriageVerdict() {}

    /** For a triage without a problem to lead with. */
    static String nothingFound(Survey survey) {
        return survey.leastKnownShard() == null
                ? "Nothing that was measured is over a limit."
                : "Traffic, counters and a sample of keys show no cause.";
    }

    /** Whether a big key can have escaped it, and how much room there is for one. */
    static String bigKeys(Survey survey) {
        ShardStats shard = survey.leastKnownShard();
        SampleStats sample = shard == null ? null : shard.coverage().sample();
        if (shard == null || sample == null) {
            return !survey.gaps().isEmpty()
                            || requireNonNullElse(survey.totals().keys(), 0L) == 0
                    ? ""
                    : survey.shards().stream().allMatch(one -> one.status() == ShardStats.Status.COMPLETE)
                            ? " There are so few keys that every one was sized."
                            : " Where not every key was sized, the server's histograms rule out a big one.";
        }
        if (shard.status() == ShardStats.Status.COMPLETE && shard.bytes() != null) {
            return " Every key was sized, but some on " + shard.shard() + " may be over a length limit.";
        }
        Long unexplained = sample.unexplainedBytes();
        return " A sample cannot see a cold big key"
                + (unexplained == null || sample.bytesError() == null
                        ? "."
                        : unexplained <= 0
                                ? "; this one leaves no memory unexplained but its error, ±"
                                        + Units.bytes(sample.bytesError()) + " on " + shard.shard() + "."
                                : "; this one leaves " + Units.bytes(unexplained) + " (±"
                                        + Units.bytes(sample.bytesError()) + ") unexplained on " + shard.shard()
                                        + (survey.shards().size() > 1 ? ", the most of any shard." : "."));
    }
}
