package dev.rkshard.survey;

import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import java.time.Duration;

/** Hears what a live survey knows before it walks the keys. */
public interface ScanStart {
    ScanStart NONE = new ScanStart() {};

    default void traffic(Traffic traffic) {}

    default boolean wantsSample() {
        return false;
    }

    /** A triage of the same traffic, before a walk that will take about so long. It is left out before a short one. */
    default void sample(Survey triage, Duration walk) {}
}
