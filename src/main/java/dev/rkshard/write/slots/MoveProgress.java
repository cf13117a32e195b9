package dev.rkshard.write.slots;

import dev.rkshard.base.Units;
import dev.rkshard.plan.slots.SlotPlan;
import java.time.Duration;
import java.util.Collection;

/** How far the moves are, in words. Another thread may ask. */
public final class MoveProgress {
    /** What a slot and a key take to move, as so many bytes would. */
    private static final long SLOT_WORK = 128 * Units.KIB;

    private static final long KEY_WORK = Units.KIB;

    private final int planned;
    private int checked;
    private boolean moving;
    private long start;
    private int slotsLeft;
    private long work;
    private long workDone;
    private long bytesDone;
    /** Of the slots that are still open. */
    private long workUnderWay;

    private long bytesUnderWay;
    private long steps;

    public MoveProgress(SlotPlan plan) {
        planned = plan.moves().size();
    }

    synchronized void checked(int slots) {
        checked = slots;
    }

    synchronized void begin(Collection<SlotContents> contents) {
        moving = true;
        start = System.nanoTime();
        slotsLeft = contents.size();
        work = contents.stream().mapToLong(MoveProgress::work).sum();
    }

    private static long work(SlotContents contents) {
        return SLOT_WORK + KEY_WORK * contents.keys() + contents.bytes();
    }

    synchronized void carried(int keys, long bytes) {
        steps++;
        workUnderWay += KEY_WORK * keys + bytes;
        bytesUnderWay += bytes;
    }

    synchronized void finished(SlotContents contents) {
        steps++;
        slotsLeft--;
        workDone += work(contents);
        bytesDone += contents.bytes();
        workUnderWay = 0;
        bytesUnderWay = 0;
    }

    /** Grows whenever anything has moved. */
    synchronized long steps() {
        return steps;
    }

    synchronized double share() {
        return Math.min(1, (double) (workDone + workUnderWay) / Math.max(1, work));
    }

    synchronized Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    public synchronized String describe() {
        if (!moving) {
            return "Checked " + Units.count(checked) + " of " + Units.count(planned, "slot");
        }
        double share = share();
        String done = Units.percent(share) + "  " + Units.count(planned - slotsLeft) + " of "
                + Units.count(planned, "slot") + ", " + Units.bytes(bytesDone + bytesUnderWay) + " moved";
        long secondsLeft = (long) Math.ceil(elapsed().toMillis() / 1e3 * (1 - share) / share);
        return share == 0 ? done : done + ", ETA " + Units.duration(Duration.ofSeconds(secondsLeft));
    }
}
