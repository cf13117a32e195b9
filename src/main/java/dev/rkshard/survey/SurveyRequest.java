package dev.rkshard.survey;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.tally.TallySettings;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * What a command wants from a survey, whatever its source.
 *
 * @param keys sees every key
 * @param onTraffic gets the traffic as soon as it is known, before the scan
 */
public record SurveyRequest(Limits limits, List<Budget> budgets, KeyListener keys, Consumer<Traffic> onTraffic) {
    public static SurveyRequest of(Limits limits, KeyListener keys) {
        return new SurveyRequest(limits, List.of(), keys, traffic -> {});
    }

    TallySettings tally(int top, Traffic traffic) {
        Set<KeyName> busyTags =
                traffic.tags().stream().limit(top).map(Traffic.Tag::tag).collect(Collectors.toSet());
        return new TallySettings(limits, budgets, top, busyTags);
    }
}
