package dev.rkshard.json;

import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.Text;
import org.jspecify.annotations.Nullable;

/** A finding as a JSON report has it: flat, in words, and with the command at the end of the advice too. */
record SavedFinding(
        String id,
        FindingCode code,
        Severity severity,
        String subject,
        Subject.Kind subjectKind,
        @Nullable String shard,
        @Nullable KeyPattern pattern,
        Measure measure,
        Text message,
        String advice,
        @Nullable Text command,
        @Nullable String causedBy,
        @Nullable Diagnosis diagnosis,
        @Nullable String accepted) {

    static SavedFinding of(Finding finding) {
        Subject subject = finding.subject();
        Finding.Explanation words = finding.explanation();
        return new SavedFinding(
                finding.id(),
                finding.code(),
                finding.severity(),
                subject.toString(),
                subject.kind(),
                subject.shard(),
                subject.pattern(),
                finding.measure(),
                words.message(),
                words.advice() + ending(words.command()),
                words.command(),
                finding.causedBy(),
                words.diagnosis(),
                finding.accepted());
    }

    Finding toFinding() {
        Object name =
                switch (subjectKind) {
                    case KEY -> KeyName.parse(subject);
                    case TAG -> HashTag.parse(subject);
                    case PATTERN -> pattern != null ? pattern : new KeyFilter(subject);
                    case CHANNEL -> Channel.parse(subject);
                    case SCRIPT -> Label.parse(subject);
                    case SLOT, SHARD, COMMAND -> subject;
                };
        String ending = ending(command);
        Text bareAdvice =
                Text.saved(advice.endsWith(ending) ? advice.substring(0, advice.length() - ending.length()) : advice);
        return new Finding(
                id,
                code,
                severity,
                new Subject(subjectKind, Text.of(name), shard, pattern),
                measure,
                new Finding.Explanation(message, bareAdvice, command, diagnosis),
                causedBy,
                accepted);
    }

    private static String ending(@Nullable Text command) {
        return command == null ? "" : " " + command;
    }
}
