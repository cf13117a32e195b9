package dev.rkshard.rules;

import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.draft.Draft;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Judges a survey for one kind of finding.
 *
 * @param needsSampledKeys whether it can miss a problem on a shard whose requests were not sampled key by key
 */
record Rule(FindingCode code, Function<Survey, Stream<Draft>> findings, boolean needsSampledKeys) {
    Rule(FindingCode code, Function<Survey, Stream<Draft>> findings) {
        this(code, findings, false);
    }
}
