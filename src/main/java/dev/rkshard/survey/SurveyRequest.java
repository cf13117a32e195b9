package dev.rkshard.survey;

import dev.rkshard.library.Companions;
import dev.rkshard.library.Library;
import dev.rkshard.library.Recognition;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.tally.TallySettings;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What a command wants from a survey, whatever its source.
 *
 * @param keys sees every key
 * @param start gets what is known before the scan
 */
public record SurveyRequest(
        Limits limits, List<Budget> budgets, List<Library> libraries, KeyListener keys, ScanStart start) {
    public static SurveyRequest of(Limits limits, List<Library> libraries, KeyListener keys) {
        return new SurveyRequest(limits, List.of(), libraries, keys, ScanStart.NONE);
    }

    /** Runs a survey, and adds which libraries own its keys. */
    public SurveyResult withOwners(Function<SurveyRequest, SurveyResult> source) {
        Companions companions = new Companions(libraries);
        SurveyResult result = source.apply(new SurveyRequest(limits, budgets, libraries, keys.and(companions), start));
        Survey survey = result.survey();
        return new SurveyResult(
                survey.withOwners(Recognition.owners(libraries, survey.keyspace(), companions.found())),
                result.traffic(),
                result.sizedKeys());
    }

    TallySettings tally(int top, Traffic traffic) {
        Set<KeyName> busyTags =
                traffic.tags().stream().limit(top).map(Traffic.Tag::tag).collect(Collectors.toSet());
        return new TallySettings(limits, budgets, top, busyTags);
    }
}
