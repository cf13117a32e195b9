package dev.rkshard.model.findings;

import dev.rkshard.model.keys.KeyPattern;
import org.jspecify.annotations.Nullable;

/**
 * One judgement about one subject.
 *
 * @param id the same from run to run and across a failover
 * @param advice what to do; ends with {@code command} if there is one
 * @param command the next command to run, ready to paste
 * @param causedBy the id of the finding that this one merely follows from
 * @param accepted the reason given for living with it
 */
public record Finding(
        String id,
        FindingCode code,
        Severity severity,
        Subject about,
        Measure measure,
        String message,
        String advice,
        @Nullable String command,
        @Nullable String causedBy,
        @Nullable Diagnosis diagnosis,
        @Nullable String accepted) {
    /** What a subject names. */
    public enum SubjectKind {
        KEY,
        TAG,
        SLOT,
        SHARD,
        PATTERN
    }

    /** What a value counts. */
    public enum Unit {
        BYTES,
        ELEMENTS,
        KEYS,
        OPS_PER_SEC,
        BYTES_PER_SEC,
        CPU_PERCENT,
        LFU;

        /** Traffic differs from run to run even when the data does not. */
        public boolean isTraffic() {
            return compareTo(OPS_PER_SEC) >= 0;
        }
    }

    /**
     * What a finding is about.
     *
     * @param subject a key, tag without braces, slot number, shard or pattern, in text form
     * @param pattern the family of a key
     */
    public record Subject(
            String subject,
            SubjectKind subjectKind,
            @Nullable String shard,
            @Nullable KeyPattern pattern) {}

    /**
     * The evidence in numbers.
     *
     * @param keys how many keys the finding covers
     */
    public record Measure(
            double value,
            @Nullable Double limit,
            Unit unit,
            @Nullable Long keys) {}

    public String subject() {
        return about.subject();
    }

    /** The subject as people write it: a tag in its braces. */
    public String shownSubject() {
        return about.subjectKind() == SubjectKind.TAG ? "{" + subject() + "}" : subject();
    }

    /** The advice without the command at its end. */
    public String adviceText() {
        return command != null && advice.endsWith(command)
                ? advice.substring(0, advice.length() - command.length()).strip()
                : advice;
    }

    public Finding withAccepted(@Nullable String reason) {
        return new Finding(id, code, severity, about, measure, message, advice, command, causedBy, diagnosis, reason);
    }
}
