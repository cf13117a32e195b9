package dev.rkshard.model.findings;

import dev.rkshard.base.Nameless;
import dev.rkshard.base.Sentence;
import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/**
 * One judgement about one subject.
 *
 * @param id the same from run to run and across a failover
 * @param causedBy the id of the finding that this one merely follows from
 * @param accepted the reason given for living with it
 */
public record Finding(
        @Nameless String id,
        FindingCode code,
        Severity severity,
        Subject subject,
        Measure measure,
        Explanation explanation,
        @Nameless @Nullable String causedBy,
        @Sentence(byPerson = true) @Nullable String accepted) {

    /**
     * What is wrong and what to do.
     *
     * @param command the next command to run, ready to paste
     */
    public record Explanation(
            Text message,
            Text advice,
            @Nullable Text command,
            @Nullable Diagnosis diagnosis) {}

    public String message() {
        return explanation.message.toString();
    }

    public String advice() {
        return explanation.advice.toString();
    }

    public @Nullable String command() {
        return explanation.command == null ? null : explanation.command.toString();
    }

    public @Nullable Diagnosis diagnosis() {
        return explanation.diagnosis;
    }

    public boolean isAbout(Subject.Kind kind) {
        return subject.kind() == kind;
    }

    public Finding with(Explanation other) {
        return new Finding(id, code, severity, subject, measure, other, causedBy, accepted);
    }

    public Finding withAccepted(@Nullable String reason) {
        return new Finding(id, code, severity, subject, measure, explanation, causedBy, reason);
    }

    /** Whether both say the same kind of thing of a node. */
    public boolean isLike(Finding other) {
        return isAbout(Subject.Kind.SHARD)
                && other.isAbout(Subject.Kind.SHARD)
                && code.equals(other.code)
                && measure.unit() == other.measure.unit();
    }
}
