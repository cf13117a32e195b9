package dev.rkshard.gate;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Name;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
        @Nullable KeyFilter subject,
        String reason,
        int line) {

    public boolean covers(Finding finding) {
        return (id == null || id.equalsIgnoreCase(finding.id()))
                && (code == null || code.equals(finding.code()))
                && (subject == null || names(subject, finding.subject()));
    }

    private static boolean names(KeyFilter wanted, Subject about) {
        Name name = about.name();
        KeyName bare = name instanceof KeyName key
                ? key
                : name instanceof HashTag tag ? tag.name() : KeyName.utf8(about.toString());
        return wanted.text().equals(about.toString())
                || wanted.matcher().test(bare)
                || (name instanceof HashTag
                        && wanted.matcher().test(KeyName.parse(about.shown().toString())));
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
                        && effect.measure().isTraffic() == cause.measure().isTraffic()
                ? effect.withAccepted(cause.accepted())
                : effect;
    }
}
