package dev.rkshard.redact;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.rules.Rules;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Hides the ids in key names. One instance gives an id the same placeholder wherever it meets it. Not thread-safe. */
public final class Redactor {
    private static final Pattern REDACTED_MATCH = Pattern.compile(".* #\\d+", Pattern.DOTALL);

    private final Secrets secrets;
    private final Placeholders placeholders = new Placeholders();

    /** Besides the common words, it keeps these. */
    public Redactor(Collection<String> keptWords) {
        secrets = new Secrets(new Vocabulary(keptWords));
    }

    public Report report(Report report) {
        Survey plain = report.survey();
        if (report.redacted()) {
            // A config file may have accepted findings since, with reasons of its own.
            Prose prose = prose(plain);
            List<Finding> findings = report.findings().stream()
                    .map(finding -> finding.accepted() == null
                            ? finding
                            : finding.withAccepted(prose.reason(finding.accepted())))
                    .toList();
            return new Report(report.verdict(), report.sizing(), true, report.codes(), findings, plain);
        }
        Names names = new Names(secrets, placeholders, plain);
        // The names first, which is how sentences learn what to look for.
        RedactedCopy learning = new RedactedCopy(names, prose(plain));
        learning.of(plain.keyspace());
        learning.of(plain.costs());
        List<Owner> owners = plain.keyspace().owners();
        Report anonymous = new Report(
                report.verdict(),
                report.sizing(),
                false,
                report.codes(),
                report.findings(),
                plain.withOwners(owners.stream().map(Owner::anonymous).toList()));
        // Names have no type in saved words, nor in those of a config file.
        boolean untyped = report.verdict().isSaved()
                || owners.stream().anyMatch(Owner::custom)
                || report.findings().stream()
                        .anyMatch(finding -> finding.explanation().message().isSaved());
        Report copy = new RedactedCopy(names, prose(plain)).of(untyped ? Rules.explainAgain(anonymous) : report);
        return new Report(copy.verdict(), copy.sizing(), true, copy.codes(), copy.findings(), copy.survey());
    }

    /** A key whose family is not known yet. */
    public KeyName key(KeyName key) {
        return Secrets.replace(key, secrets.in(key, null), placeholders::brief);
    }

    /** For all the keys of a survey, in constant memory. Its placeholders are longer, and start as the report's do. */
    public UnaryOperator<KeyName> everyKeyOf(Survey plain) {
        return new Names(secrets, placeholders, plain)::anyKey;
    }

    /** An error that starts with the address of a node, and may quote a key. */
    public String nodeError(String text) {
        return new Prose(secrets, placeholders, Set.of(text.split(" ", 2)[0])).message(text);
    }

    /**
     * The scope as every redacted report records it. A baseline must be of the same scope, so a glob that loses words
     * ends in a short checksum in place of random placeholders. A scope that is redacted already stays as it is.
     */
    public static Scope scope(Scope scope) {
        String match = scope.match() == null ? null : scope.match().toString();
        if (match == null || REDACTED_MATCH.matcher(match).matches()) {
            return scope;
        }
        String shown = Names.glob(match, new Secrets(new Vocabulary(List.of())), secret -> Placeholders.MARK);
        return shown.equals(match)
                ? scope
                : new Scope(Glob.parse(shown + " #" + KeyName.utf8(match).weakChecksum()), scope.slots());
    }

    /** A name without its placeholders' letters, which differ from one report to the next. */
    public static String shape(Object name) {
        return name.toString().replaceAll("#[b-df-hj-np-tv-z]{5,}", "#");
    }

    private Prose prose(Survey survey) {
        Set<String> places = new HashSet<>(survey.source().arguments());
        places.addAll(survey.source().captures());
        survey.shards().forEach(shard -> places.add(shard.shard()));
        survey.heat().sources().forEach(source -> places.add(source.node()));
        return new Prose(secrets, placeholders, places);
    }
}
