package dev.rkshard.gate;

import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.survey.Scope;

/** What a comparison has to know of the way in which reports hide names. */
public interface Redaction {
    /** The scope as a redacted report records it. */
    Scope scope(Scope scope);

    /** The id that a finding about this pattern's big keys would have in the report. */
    String groupId(Report report, KeyPattern pattern);

    /** A name without its placeholders' letters, which differ from one report to the next. */
    static String shape(String name) {
        return name.replaceAll("#[b-df-hj-np-tv-z]{5,}", "#");
    }
}
