package dev.rkshard.survey;

import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.plan.cluster.ClusterPlanner;
import dev.rkshard.rules.FindingIds;
import dev.rkshard.rules.Rules;

/** Makes the report of a survey. */
public final class Reports {
    private Reports() {}

    public static Report of(Survey survey) {
        return FindingIds.published(Rules.judge(survey, ClusterPlanner.suggestion(survey)));
    }
}
