package dev.rkshard.scan;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Where SCAN goes next. Where each slot has a table of its own, a cursor that is a slot's number starts at that slot, so
 * chosen slots can come first and unwanted ones be left out. No server promises that, and some only claim the version. So
 * nothing is left out until a jump has landed on a key of its slot.
 */
final class WalkOrder {
    private static final int NO_SLOT = -1;

    private final List<Integer> chosen;
    private final SlotSet wanted;
    private final Deque<Integer> waiting = new ArrayDeque<>();
    /** Read ahead, or not wanted. */
    private final BitSet settled = new BitSet();

    private int current;
    private @Nullable String cursor;
    private boolean jumpsLand;

    /** Without chosen slots it is SCAN's own order. */
    WalkOrder(List<Integer> chosen, SlotSet wanted) {
        this.chosen = chosen;
        this.wanted = wanted;
        rewind();
    }

    /** For the next database. */
    void rewind() {
        settled.clear();
        SlotSet.ALL.minus(wanted).stream().forEach(settled::set);
        waiting.addAll(chosen);
        nextChosen();
    }

    /** Null at the end. */
    @Nullable
    String cursor() {
        return cursor;
    }

    /** Whether keys of unwanted slots may have gone unseen. */
    boolean jumps() {
        return jumpsLand;
    }

    /** Whether the cursor is one that the server did not give, and may refuse. */
    boolean isTrying() {
        return current != NO_SLOT && !jumpsLand;
    }

    /** Goes on in SCAN's own order. */
    void giveUp() {
        waiting.clear();
        nextChosen();
    }

    /**
     * Takes in a page, and says which slots' keys it has for the first time.
     *
     * @param firstSlot that of its first key, if it has one
     */
    IntPredicate turn(String next, @Nullable Integer firstSlot) {
        boolean ended = next.equals("0");
        int slot = current;
        if (slot == NO_SLOT) {
            cursor = ended ? null : pastSettled(next);
            return jumpsLand ? own -> !settled.get(own) : own -> true;
        }
        // SCAN starts at slot 0 anyway, so that proves nothing.
        jumpsLand |= firstSlot != null && firstSlot == slot && slot > 0;
        boolean left = ended || (firstSlot != null && !jumpsLand) || slotOf(next) != slot;
        if (left) {
            settled.set(slot, jumpsLand);
            nextChosen();
        } else {
            cursor = next;
        }
        return jumpsLand ? own -> own == slot : own -> false;
    }

    private void nextChosen() {
        Integer slot = waiting.poll();
        current = slot == null ? NO_SLOT : slot;
        cursor = slot == null ? pastSettled("0") : slot.toString();
    }

    private @Nullable String pastSettled(String next) {
        if (!jumpsLand || !settled.get(slotOf(next))) {
            return next;
        }
        int slot = settled.nextClearBit(slotOf(next));
        return slot < Slots.COUNT ? String.valueOf(slot) : null;
    }

    private static int slotOf(String cursor) {
        return (int) Long.remainderUnsigned(Long.parseUnsignedLong(cursor), Slots.COUNT);
    }
}
