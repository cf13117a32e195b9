package dev.rkshard.model.keys;

import dev.rkshard.base.Failure;
import java.util.BitSet;
import java.util.Collection;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable set of hash slots, written as {@code 0-99,200}. */
public final class SlotSet {
    public static final SlotSet NONE = new SlotSet(new BitSet());
    public static final SlotSet ALL = range(0, Slots.COUNT - 1);

    private final BitSet slots;

    private SlotSet(BitSet slots) {
        this.slots = slots;
    }

    public static SlotSet of(BitSet slots) {
        return new SlotSet((BitSet) slots.clone());
    }

    public static SlotSet of(Collection<Integer> slots) {
        BitSet bits = new BitSet();
        slots.forEach(bits::set);
        return new SlotSet(bits);
    }

    public static SlotSet range(int first, int last) {
        BitSet bits = new BitSet();
        bits.set(first, last + 1);
        return new SlotSet(bits);
    }

    public static SlotSet parse(String text) {
        BitSet bits = new BitSet();
        Pattern range = Pattern.compile("(\\d{1,5})(?:\\s*-\\s*(\\d{1,5}))?");
        for (String part : text.split(",", -1)) {
            if (part.isBlank()) {
                continue;
            }
            Matcher match = range.matcher(part.strip());
            int first = match.matches() ? Integer.parseInt(match.group(1)) : -1;
            int last = first >= 0 && match.group(2) != null ? Integer.parseInt(match.group(2)) : first;
            if (first < 0 || last < first || last >= Slots.COUNT) {
                throw Failure.usage("'" + part + "' is not a slot from 0 to 16383 or a range such as 100-200.");
            }
            bits.set(first, last + 1);
        }
        return new SlotSet(bits);
    }

    public boolean contains(int slot) {
        return slots.get(slot);
    }

    public boolean isEmpty() {
        return slots.isEmpty();
    }

    public int size() {
        return slots.cardinality();
    }

    /** The lowest slot, or -1. */
    public int first() {
        return slots.nextSetBit(0);
    }

    public IntStream stream() {
        return slots.stream();
    }

    public SlotSet union(SlotSet other) {
        return combine(other, BitSet::or);
    }

    public SlotSet intersection(SlotSet other) {
        return combine(other, BitSet::and);
    }

    public SlotSet minus(SlotSet other) {
        return combine(other, BitSet::andNot);
    }

    private SlotSet combine(SlotSet other, BiConsumer<BitSet, BitSet> operation) {
        BitSet result = (BitSet) slots.clone();
        operation.accept(result, other.slots);
        return new SlotSet(result);
    }

    /** Short enough for a sentence, however scattered the slots are. */
    public String brief() {
        String all = toString();
        return all.length() <= 60 ? all : all.substring(0, all.lastIndexOf(',', 50)) + ",... (" + size() + " in all)";
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",");
        int first = slots.nextSetBit(0);
        while (first >= 0) {
            int last = slots.nextClearBit(first) - 1;
            text.add(first == last ? String.valueOf(first) : first + "-" + last);
            first = slots.nextSetBit(last + 1);
        }
        return text.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlotSet that && slots.equals(that.slots);
    }

    @Override
    public int hashCode() {
        return slots.hashCode();
    }
}
