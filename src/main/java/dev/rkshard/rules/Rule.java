package dev.rkshard.rules;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.survey.Survey;
import java.util.stream.Stream;

/** Judges a survey for one kind of finding. */
interface Rule {
    Stream<Finding> apply(Survey survey);
}
