package dev.rkshard.survey;

import dev.rkshard.base.Cancellation;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Whoever waits for a survey: hears how it goes, and may stop it. */
public interface Progress {
    Cancellation cancellation();

    void say(String message);

    /** Does the work, and meanwhile shows how much of it is done. The noun "bytes" makes the figures sizes. */
    <T> T during(String noun, LongSupplier done, LongSupplier expected, Supplier<T> work);
}
