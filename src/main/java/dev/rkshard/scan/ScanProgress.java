package dev.rkshard.scan;

import java.util.concurrent.atomic.AtomicLong;

/** How far a scan has come. Any thread may read it. */
public final class ScanProgress {
    private final AtomicLong expected = new AtomicLong();
    private final AtomicLong seen = new AtomicLong();

    public long expectedKeys() {
        return expected.get();
    }

    public long seenKeys() {
        return seen.get();
    }

    void add(long moreExpected, long moreSeen) {
        expected.addAndGet(moreExpected);
        seen.addAndGet(moreSeen);
    }
}
