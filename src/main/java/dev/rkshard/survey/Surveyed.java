package dev.rkshard.survey;

import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;

/** A survey, with the sampled traffic that went into it. */
public record Surveyed(Survey survey, Traffic traffic) {}
