package dev.rkshard.rules;

import dev.rkshard.model.Finding;
import dev.rkshard.model.Survey;
import java.util.stream.Stream;

/** Judges a survey for one kind of finding. */
interface Rule {
    Stream<Finding> apply(Survey survey);
}
