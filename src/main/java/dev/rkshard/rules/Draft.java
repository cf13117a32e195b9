package dev.rkshard.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.findings.Diagnosis;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardStats;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A finding while it is being put together. */
final class Draft {
    private final String id;
    private final FindingCode code;
    private final Finding.Subject subject;
    private final Finding.Measure measure;
    private @Nullable String command;
    private @Nullable String causedBy;
    private @Nullable Diagnosis diagnosis;

    Draft(FindingCode code, String identity, Finding.Subject subject, Finding.Measure measure) {
        this.id = id(code, identity);
        this.code = code;
        this.subject = subject;
        this.measure = measure;
    }

    /** The identity must not depend on addresses or node ids, which a failover changes. */
    static String id(FindingCode code, String identity) {
        try {
            return code + "-"
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(identity.getBytes(UTF_8)), 0, 6);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static String identity(KeyStats key) {
        return "key " + key.db() + " " + key.key();
    }

    static String identity(KeyPattern pattern) {
        return "pattern " + pattern;
    }

    static String identity(ShardStats shard) {
        return "shard "
                + (shard.slotRanges().isEmpty()
                        ? shard.shard()
                        : shard.slotRanges().first());
    }

    static Finding.Subject about(KeyStats key) {
        return new Finding.Subject(key.key().toString(), Finding.SubjectKind.KEY, key.shard(), key.pattern());
    }

    static Finding.Subject about(KeyPattern pattern) {
        return new Finding.Subject(pattern.toString(), Finding.SubjectKind.PATTERN, null, pattern);
    }

    static Finding.Subject about(ShardStats shard) {
        return new Finding.Subject(shard.shard(), Finding.SubjectKind.SHARD, shard.shard(), null);
    }

    Draft command(@Nullable String next) {
        command = next;
        return this;
    }

    Draft causedBy(@Nullable String findingId) {
        causedBy = findingId;
        return this;
    }

    Draft diagnosis(Diagnosis why) {
        diagnosis = why;
        return this;
    }

    Finding finish(Severity severity, String message, String advice) {
        return new Finding(
                id,
                code,
                severity,
                subject,
                measure,
                message,
                command == null ? advice : advice + " " + command,
                command,
                causedBy,
                diagnosis,
                null);
    }
}
