package dev.rkshard.rules;

import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.survey.Survey;
import java.util.stream.Stream;

/** Judges a survey for one kind of finding. */
interface Rule {
    FindingCode code();

    Stream<Draft> apply(Survey survey);

    /** Whether it can miss a problem on a shard whose requests were not sampled key by key. */
    default boolean needsSampledKeys() {
        return false;
    }
}
