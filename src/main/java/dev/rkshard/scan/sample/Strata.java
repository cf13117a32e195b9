package dev.rkshard.scan.sample;

import dev.rkshard.model.survey.KeySample;
import dev.rkshard.tally.Stratum;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Works out what the keys that were drawn from one database stand for. */
final class Strata {
    /** With so many drawn keys, a slot is scaled by its own count. */
    static final int OWN_SLOT_DRAWS = 10;

    private static final int TELLING_DRAWS = 200;
    private static final double CLOSE_ENOUGH = 0.15;

    /** Short pages of small tables tell the share of live keys only so well. */
    private static final double SLOT_BIAS = 0.08;

    /**
     * Drawn keys that stand for equally many.
     *
     * @param slot or {@link KeyTable#ALL_SLOTS}
     */
    record Drawn(int slot, Stratum stratum, List<KeySample> keys) {}

    private Strata() {}

    static List<Drawn> of(DrawPlan plan, SlotCensus census) {
        Map<KeyTable, Double> reached = plan.reached();
        double usualLiveShare = liveShare(reached.keySet());
        double fit = fit(plan, reached);
        double spoken = spokenFor(reached.keySet());
        long listed = reached.keySet().stream()
                .mapToLong(table -> table.reach.listed())
                .sum();
        List<Drawn> strata = new ArrayList<>();
        reached.forEach((table, chance) -> {
            KeyTable.Reach reach = table.reach;
            if (reach.listed() == 0) {
                return;
            }
            double live = reach.asked() >= TELLING_DRAWS ? liveShare(List.of(table)) : usualLiveShare;
            double keys = reach.ended() ? (double) reach.listed() : table.size() * live;
            if (table.slot == KeyTable.ALL_SLOTS && !reach.ended()) {
                strata.addAll(bySlot(table, keys, live, census));
            } else {
                Stratum stratum = new Stratum(
                        keys,
                        (int) reach.listed(),
                        (chance < 1 ? Math.min(1, chance / fit) : 1) * (isGlanced(table) ? spoken : 1),
                        liveError(live, listed) + (live < 1 ? SLOT_BIAS : 0));
                strata.add(new Drawn(table.slot, stratum, table.keys));
            }
        });
        return strata;
    }

    private static boolean isGlanced(KeyTable table) {
        return !table.reach.ended() && table.reach.asked() < TELLING_DRAWS;
    }

    /** Among expired keys, a glance at a slot may meet no live one. The other slots then stand for it too. */
    private static double spokenFor(Collection<KeyTable> tables) {
        double all = tables.stream()
                .filter(Strata::isGlanced)
                .mapToDouble(KeyTable::size)
                .sum();
        double met = tables.stream()
                .filter(table -> isGlanced(table) && table.reach.listed() > 0)
                .mapToDouble(KeyTable::size)
                .sum();
        return met == 0 ? 1 : met / all;
    }

    /** By how much the slots that were reached by chance fall short of the keys that they have to stand for. */
    private static double fit(DrawPlan plan, Map<KeyTable, Double> reached) {
        double certain = 0;
        double byChance = 0;
        for (Map.Entry<KeyTable, Double> table : reached.entrySet()) {
            certain += table.getValue() < 1 ? 0 : table.getKey().size();
            byChance += table.getValue() < 1 ? table.getKey().size() / table.getValue() : 0;
        }
        double fit = byChance == 0 ? 1 : (plan.keys - certain) / byChance;
        // Far more keys are in a wide slot that was not reached, and must not be put down to the others.
        return fit > 0 && fit < 1 + CLOSE_ENOUGH ? fit : 1;
    }

    /** The server counts expired keys and SCAN leaves them out, so its pages come short, and so do the buckets behind it. */
    private static double liveShare(Collection<KeyTable> tables) {
        double listed = 0;
        double asked = 0;
        double expected = 0;
        for (KeyTable table : tables) {
            listed += (double) table.reach.listed();
            asked += (double) table.reach.asked();
            expected += table.size() * table.reach.covered();
        }
        double due = Math.min(asked, expected);
        return listed < due - 3 * Math.sqrt(due) ? listed / expected : 1;
    }

    private static double liveError(double live, long listed) {
        return live < 1 ? 2 / Math.sqrt((double) listed) : 0;
    }

    /** Slots whose keys were counted anchor the estimate: a wide one stands for just what it has. */
    private static List<Drawn> bySlot(KeyTable table, double keys, double live, SlotCensus census) {
        List<Drawn> strata = new ArrayList<>();
        List<KeySample> rest = new ArrayList<>();
        double restKeys = keys;
        long restDrawn = table.reach.listed();
        for (List<KeySample> own : table.keys.stream()
                .collect(Collectors.groupingBy(KeySample::slot))
                .values()) {
            int slot = own.get(0).slot();
            if (own.size() >= OWN_SLOT_DRAWS && live == 1 && census.keys(slot) != SlotCensus.UNKNOWN) {
                strata.add(new Drawn(slot, new Stratum((double) census.keys(slot), own.size(), 1), own));
                restKeys -= (double) census.keys(slot);
                restDrawn -= own.size();
            } else {
                rest.addAll(own);
            }
        }
        if (!rest.isEmpty()) {
            strata.add(new Drawn(
                    KeyTable.ALL_SLOTS,
                    new Stratum(restKeys, (int) restDrawn, 1, liveError(live, table.reach.listed())),
                    rest));
        }
        return strata;
    }
}
