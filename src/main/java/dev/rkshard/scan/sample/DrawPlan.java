package dev.rkshard.scan.sample;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Which tables of a database to draw from, in which order, and how many keys from each. Slots come in random order, the
 * sooner the more keys they have, so that the sample is fair wherever time cuts it off.
 */
final class DrawPlan {
    /** Fewer would spend most commands on SCAN. */
    private static final int LEAST_PER_SLOT = 4;

    /** A slot's size has to be told from the cursor then. */
    private static final int LEAST_PER_UNCOUNTED_SLOT = 16;

    private static final double WIDE_SHARE = 0.01;
    private static final int MOST_SUSPECTS = 50;

    final List<KeyTable> tables = new ArrayList<>();
    final long keys;
    final long target;

    /** For a database that is one table. */
    DrawPlan(int db, long keys, long target) {
        this.keys = keys;
        this.target = target;
        tables.add(new KeyTable(db, KeyTable.ALL_SLOTS, keys));
        tables.get(0).quota = quota(tables.get(0), (double) keys);
    }

    /**
     * For a table in each slot.
     *
     * @param suspects slots to be read whole, as far as a third of the sample goes
     */
    DrawPlan(int db, long keys, long target, SlotCensus census, List<Integer> suspects) {
        this.keys = keys;
        this.target = target;
        boolean counted = census.isComplete();
        Map<Integer, KeyTable> bySlot = new HashMap<>();
        census.slots().filter(slot -> !counted || census.keys(slot) > 0).forEach(slot -> {
            KeyTable table = new KeyTable(db, slot, counted ? census.keys(slot) : KeyTable.UNKNOWN);
            table.quota = quota(table, table.size());
            table.rank = table.count >= WIDE_SHARE * keys
                    ? 0
                    : (1 - ThreadLocalRandom.current().nextDouble()) / odds(table);
            bySlot.put(slot, table);
        });
        long room = target / 3;
        for (int slot : suspects.subList(0, Math.min(MOST_SUSPECTS, suspects.size()))) {
            KeyTable table = bySlot.get(slot);
            if (table != null && table.count <= room) {
                room -= table.count;
                table.quota = Long.MAX_VALUE;
                table.rank = 0;
            }
        }
        tables.addAll(bySlot.values());
        tables.sort(Comparator.comparingDouble(table -> table.rank));
    }

    boolean isWhole() {
        return target >= keys;
    }

    /** Its part of the sample, if it has so many keys. */
    long quota(KeyTable table, double size) {
        long least = table.count == KeyTable.UNKNOWN ? LEAST_PER_UNCOUNTED_SLOT : LEAST_PER_SLOT;
        return isWhole() ? Long.MAX_VALUE : Math.max(least, (long) (size * target / keys));
    }

    private static double odds(KeyTable table) {
        return table.count == KeyTable.UNKNOWN ? 1 : (double) table.count;
    }

    /** Each table that was reached, with its chance of that, as priority sampling gives it. */
    Map<KeyTable, Double> reached() {
        double bar = tables.stream()
                .filter(table -> table.reach.asked() == 0 && table.rank > 0)
                .mapToDouble(table -> table.rank)
                .findFirst()
                .orElse(Double.POSITIVE_INFINITY);
        Map<KeyTable, Double> chances = new LinkedHashMap<>();
        tables.stream()
                .filter(table -> table.reach.asked() > 0)
                .forEach(table -> chances.put(table, table.rank == 0 ? 1 : Math.min(1, bar * odds(table))));
        return chances;
    }

    /** Whether it passed over tables whose size it does not know. */
    boolean isBlind() {
        return tables.stream().anyMatch(table -> table.count == KeyTable.UNKNOWN && table.reach.asked() == 0);
    }

    boolean isExhausted() {
        return tables.stream().allMatch(table -> table.reach.ended());
    }
}
