package dev.rkshard.gate;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.Budget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A decision to live with the findings that match all of what it names.
 *
 * @param subject a subject as a report gives it, a glob or a template
 * @param line where it stands in the config file
 */
public record Acceptance(
        @Nullable String id,
        @Nullable FindingCode code,
        @Nullable String subject,
        String reason,
        int line) {

    public boolean covers(Finding finding) {
        return (id == null || id.equalsIgnoreCase(finding.id()))
                && (code == null || code == finding.code())
                && (subject == null || names(subject, finding.about()));
    }

    private static boolean names(String wanted, Finding.Subject about) {
        if (wanted.equals(about.subject())) {
            return true;
        }
        Predicate<KeyName> matcher = Budget.matcher(wanted);
        return switch (about.subjectKind()) {
            case KEY -> matcher.test(KeyName.parse(about.subject()));
            case TAG ->
                matcher.test(KeyName.parse(about.subject()))
                        || matcher.test(KeyName.parse("{" + about.subject() + "}"));
            case SLOT, SHARD, PATTERN -> matcher.test(KeyName.utf8(about.subject()));
        };
    }

    /** Marks the findings that are accepted, and those that merely follow from them. */
    public static List<Finding> mark(List<Finding> findings, List<Acceptance> acceptances) {
        Map<String, Finding> named = new HashMap<>();
        for (Finding finding : findings) {
            acceptances.stream()
                    .filter(acceptance -> acceptance.covers(finding))
                    .findFirst()
                    .ifPresent(acceptance -> named.put(finding.id(), finding.withAccepted(acceptance.reason())));
        }
        return findings.stream()
                .map(finding -> named.getOrDefault(finding.id(), inherit(finding, named.get(finding.causedBy()))))
                .toList();
    }

    /** Whoever accepts a key's size has accepted neither its traffic nor a shard that is about to fill up. */
    private static Finding inherit(Finding effect, @Nullable Finding cause) {
        return cause != null
                        && effect.severity() != Severity.CRITICAL
                        && effect.measure().unit().isTraffic()
                                == cause.measure().unit().isTraffic()
                ? effect.withAccepted(cause.accepted())
                : effect;
    }
}
