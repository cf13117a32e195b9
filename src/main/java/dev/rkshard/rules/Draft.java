package dev.rkshard.rules;

import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/**
 * A finding before it has its id.
 *
 * @param cause the finding that this one would follow from, which may not have fired
 */
record Draft(
        Topic topic,
        Severity severity,
        Measure measure,
        Finding.Explanation explanation,
        @Nullable Topic cause) {

    Draft(Topic topic, Severity severity, Measure measure, Text message, Text advice) {
        this(topic, severity, measure, new Finding.Explanation(message, advice, null, null), null);
    }

    Draft command(@Nullable Text next) {
        return with(next, explanation.diagnosis(), cause);
    }

    Draft diagnosis(Diagnosis why) {
        return with(explanation.command(), why, cause);
    }

    Draft causedBy(@Nullable Topic other) {
        return with(explanation.command(), explanation.diagnosis(), other);
    }

    private Draft with(@Nullable Text command, @Nullable Diagnosis why, @Nullable Topic from) {
        return new Draft(
                topic,
                severity,
                measure,
                new Finding.Explanation(explanation.message(), explanation.advice(), command, why),
                from);
    }
}
