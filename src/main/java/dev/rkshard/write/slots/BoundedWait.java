package dev.rkshard.write.slots;

import dev.rkshard.base.Cancellation;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits, for a limited time, for what the cluster does by itself. */
record BoundedWait(Duration limit, Cancellation cancellation) {
    private static final long LONGEST_PAUSE_MILLIS = 100;

    /** Returns whether the condition came to hold. */
    boolean await(BooleanSupplier condition) {
        long start = System.nanoTime();
        for (long millis = 2; !condition.getAsBoolean(); millis = Math.min(LONGEST_PAUSE_MILLIS, 2 * millis)) {
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(limit) > 0) {
                return false;
            }
            pause(Duration.ofMillis(millis));
        }
        return true;
    }

    void pause(Duration time) {
        cancellation.sleep(time);
        cancellation.throwIfCancelled();
    }

    BoundedWait plus(Duration more) {
        return new BoundedWait(limit.plus(more), cancellation);
    }
}
