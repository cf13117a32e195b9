package dev.rkshard.survey;

import dev.rkshard.heat.TrafficJoin;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import java.util.List;

/**
 * A survey, with the sampled traffic that went into it.
 *
 * @param sizedKeys those that were looked up by name, whether they exist or not
 */
public record SurveyResult(Survey survey, Traffic traffic, List<KeyStats> sizedKeys) {
    static SurveyResult join(Survey keys, Traffic traffic, List<KeyStats> sizedKeys, int top) {
        return new SurveyResult(
                TrafficJoin.join(keys, traffic, sizedKeys, top).withBufferedClients(), traffic, sizedKeys);
    }
}
