package dev.rkshard.rules.draft;

import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A finding before it has its id.
 *
 * @param causes findings that this one would follow from; the first that has fired is its cause
 */
public record Draft(
        Topic topic, Severity severity, Measure measure, Finding.Explanation explanation, List<Topic> causes) {

    public Draft(Topic topic, Severity severity, Measure measure, Text message, Text advice) {
        this(topic, severity, measure, new Finding.Explanation(message, advice, null, null), List.of());
    }

    public Draft command(@Nullable Text next) {
        return with(next, explanation.diagnosis(), causes);
    }

    public Draft diagnosis(Diagnosis why) {
        return with(explanation.command(), why, causes);
    }

    public Draft causedBy(@Nullable Topic... others) {
        return with(
                explanation.command(),
                explanation.diagnosis(),
                Arrays.stream(others).filter(Objects::nonNull).toList());
    }

    private Draft with(@Nullable Text command, @Nullable Diagnosis why, List<Topic> from) {
        return new Draft(
                topic,
                severity,
                measure,
                new Finding.Explanation(explanation.message(), explanation.advice(), command, why),
                from);
    }
}
