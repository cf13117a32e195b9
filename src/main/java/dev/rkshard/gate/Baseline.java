package dev.rkshard.gate;

import dev.rkshard.base.Units;
import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.findings.Severity;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.redact.Redactor;
import dev.rkshard.rules.BigKeyRule;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The findings of an earlier report, against which later ones are new, worse or known. */
public final class Baseline {
    /** A fifth more counts as worse. */
    private static final double WORSE = 1.2 - 1e-9;

    /** How a finding stands to the baseline. */
    public enum Status {
        NEW,
        WORSE,
        KNOWN,
        /** Of a kind that the release which made the baseline did not look for. */
        UNCHECKED
    }

    /**
     * A finding's standing.
     *
     * @param change how it is worse, without any name
     * @param earlier the baseline's findings that it continues
     */
    public record Standing(Status status, @Nullable String change, List<Finding> earlier) {
        static final Standing NEW = new Standing(Status.NEW, null, List.of());
    }

    /**
     * A sign that two reports are not of one cluster.
     *
     * @param likely false where one cluster could well have changed in this way
     */
    public record ClusterDifference(String sign, boolean likely) {
        /** {@code subject} is plural, such as "The reports". */
        public String sentence(String subject) {
            return subject + (likely ? " seem to be" : " may be") + " of different clusters: " + sign + ".";
        }
    }

    private final Map<String, Finding> byId = new LinkedHashMap<>();
    private final Set<FindingCode> codes;
    private final Scope scope;
    private final Origin origin;
    private final boolean redacted;
    private final boolean heatMeasured;

    /** Keeps little of the report, since a scan is still to come. */
    public Baseline(Report report) {
        report.findings().forEach(finding -> byId.put(finding.id(), finding));
        this.codes = Set.copyOf(report.codes());
        this.scope = report.survey().scope();
        this.origin = Origin.of(report);
        this.redacted = report.redacted();
        this.heatMeasured = report.survey().heat().measured();
    }

    public boolean heatMeasured() {
        return heatMeasured;
    }

    /** Null if both seem to be of one cluster. */
    public @Nullable ClusterDifference clusterDifference(Report later) {
        return origin.differenceFrom(Origin.of(later));
    }

    /** How the scopes differ, or null. It repeats no glob, since one may hold an id that a report hides. */
    public @Nullable String scopeDifference(Report later) {
        Scope now = later.survey().scope();
        if (!scope.slots().equals(now.slots())) {
            return "the earlier report covers slots " + scope.slots().brief() + " and the later one "
                    + now.slots().brief();
        }
        boolean hidden = redacted || later.redacted();
        if (glob(scope, hidden).equals(glob(now, hidden))) {
            return null;
        }
        return scope.match() != null && now.match() != null
                ? "they were made with different --match"
                : "only the " + (scope.match() == null ? "later" : "earlier") + " report was made with --match";
    }

    private String glob(Scope of, boolean hidden) {
        Glob match = (hidden ? Redactor.scope(of) : of).match();
        return match == null ? "*" : match.toString();
    }

    /** The standing of each of the report's findings, by its id. */
    public Map<String, Standing> compare(Report later) {
        boolean named = !redacted && !later.redacted();
        Map<String, Standing> standings = new HashMap<>();
        Map<String, Finding> unmatched = new LinkedHashMap<>(byId);
        for (Finding now : later.findings()) {
            Finding same = byId.get(now.id());
            // Ids give little of a name away, so two names can share one.
            if (same != null
                    && (!named
                            || now.isAbout(Subject.Kind.SHARD)
                            || same.subject().text().equals(now.subject().text()))) {
                standings.put(
                        now.id(), against(List.of(same), now, same.measure().keys()));
                unmatched.remove(now.id());
            }
        }
        later.findings()
                .forEach(now ->
                        standings.computeIfAbsent(now.id(), unused -> underAnotherId(now, later, unmatched.values())));
        Set<String> unchecked = later.findings().stream()
                .filter(now -> !codes.contains(now.code()))
                .map(Finding::id)
                .collect(Collectors.toSet());
        // A shard that is skewed by such a thing could not be seen either.
        later.findings().stream()
                .filter(now -> (unchecked.contains(now.id())
                                || (now.isAbout(Subject.Kind.SHARD) && unchecked.contains(now.causedBy())))
                        && Standing.NEW.equals(standings.get(now.id())))
                .forEach(now -> standings.put(now.id(), new Standing(Status.UNCHECKED, null, List.of())));
        return standings;
    }

    /** A pattern's big keys are one finding or several, by how many they are. Crossing that line is no change in itself. */
    private Standing underAnotherId(Finding now, Report later, Collection<Finding> unmatched) {
        KeyPattern pattern = now.subject().pattern();
        String groupId = redacted && !later.redacted() && pattern != null && isBigKey(now, Subject.Kind.KEY)
                ? BigKeyRule.groupId(pattern)
                : null;
        for (Finding old : unmatched) {
            if (isRenumbered(old, now)
                    || includes(old, now, later.redacted())
                    || old.id().equals(groupId)) {
                return against(List.of(old), now, old.measure().keys());
            }
        }
        List<Finding> members = unmatched.stream()
                .filter(old -> includes(now, old, later.redacted()))
                .toList();
        return members.isEmpty() ? Standing.NEW : against(members, now, (long) members.size());
    }

    private static boolean isRenumbered(Finding old, Finding now) {
        return old.code().equals(now.code())
                && old.isAbout(Subject.Kind.KEY)
                && now.isAbout(Subject.Kind.KEY)
                && old.subject().text().equals(now.subject().text());
    }

    private static boolean isBigKey(Finding finding, Subject.Kind kind) {
        return finding.code().equals(BigKeyRule.CODE) && finding.isAbout(kind);
    }

    /** Patterns are learned from the keys, so with fewer of them a key may be filed under a narrower one. */
    private static boolean includes(Finding group, Finding key, boolean byShape) {
        KeyPattern pattern = group.subject().pattern();
        KeyPattern own = key.subject().pattern();
        return pattern != null
                && isBigKey(group, Subject.Kind.PATTERN)
                && key.code().equals(BigKeyRule.CODE)
                && key.subject().name() instanceof KeyName name
                && (pattern.equals(own)
                        || pattern.capture(name) != null
                        || (byShape && Redactor.shape(pattern).equals(Redactor.shape(String.valueOf(own)))));
    }

    private static Standing against(List<Finding> earlier, Finding now, @Nullable Long keysBefore) {
        Severity severity = Collections.max(earlier, Comparator.comparing(Finding::severity))
                .severity();
        Measure worst = Collections.max(earlier, Comparator.comparingDouble(old -> timesLimit(old.measure())))
                .measure();
        Long keys = now.measure().keys();
        String change = growth(worst, now.measure());
        if (!severity.atLeast(now.severity())) {
            change = severity + " to " + now.severity();
        } else if (change == null
                && keys != null
                && keysBefore != null
                && isWorse(keysBefore.doubleValue(), keys.doubleValue())) {
            change = Units.count(keysBefore) + " to " + Units.count(keys, "key");
        }
        return new Standing(change == null ? Status.KNOWN : Status.WORSE, change, earlier);
    }

    private static @Nullable String growth(Measure before, Measure now) {
        if (before.unit() == now.unit()) {
            return isWorse(before.value(), now.value()) ? before.shownValue() + " to " + now.shownValue() : null;
        }
        // A key is measured by whichever limit it breaks, so the two runs may have used different ones.
        return timesLimit(before) > 0 && isWorse(timesLimit(before), timesLimit(now))
                ? Units.decimal(timesLimit(before)) + " to " + Units.decimal(timesLimit(now)) + " times its limit"
                : null;
    }

    private static double timesLimit(Measure measure) {
        return measure.limit() == null || measure.limit() == 0 ? 0 : measure.value() / measure.limit();
    }

    private static boolean isWorse(double before, double now) {
        return now > before && now >= before * WORSE;
    }
}
