package dev.rkshard.survey;

import dev.rkshard.base.Failure;
import dev.rkshard.inspect.LiveKeys;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.plan.rename.RenamePlanner;
import dev.rkshard.redis.Cluster;
import dev.rkshard.scan.KeyPages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks whether new names exist already, where they fall outside the slots that are walked. */
final class TakenNames implements KeyListener, AutoCloseable {
    private static final int BATCH = 1000;

    private final Cluster cluster;
    private final RenamePlanner planner;
    private final SlotSet walked;
    private final double maxLoadPercent;
    private final Map<Integer, LiveKeys> databases = new HashMap<>();
    private final List<KeyId> waiting = new ArrayList<>();
    private long waitingBytes;
    private @Nullable Failure failure;

    TakenNames(Cluster cluster, RenamePlanner planner, SlotSet walked, double maxLoadPercent) {
        this.cluster = cluster;
        this.planner = planner;
        this.walked = walked;
        this.maxLoadPercent = maxLoadPercent;
    }

    @Override
    public synchronized void key(String shard, KeySample sample) {
        KeyName name = planner.newName(sample.key());
        if (name == null || walked.contains(name.slot()) || failure != null) {
            return;
        }
        waiting.add(new KeyId(sample.db(), name));
        waitingBytes += name.length();
        if (waiting.size() >= BATCH || waitingBytes > KeyPages.PAGE_BYTES) {
            try {
                ask();
            } catch (Failure e) {
                // The walk would take it for a failure of its own node, and count the page again.
                failure = e;
            }
        }
    }

    @Override
    public void discard(String shard) {}

    /** Throws unless every name was looked up. */
    synchronized void finish() {
        if (failure != null) {
            throw failure;
        }
        ask();
    }

    private void ask() {
        waiting.stream()
                .collect(Collectors.groupingBy(KeyId::db, Collectors.mapping(KeyId::key, Collectors.toList())))
                .forEach((db, names) -> databases
                        .computeIfAbsent(db, unused -> new LiveKeys(cluster, db, maxLoadPercent, List.of()))
                        .existing(names)
                        .forEach(name -> planner.taken(db, name)));
        waiting.clear();
        waitingBytes = 0;
    }

    @Override
    public synchronized void close() {
        databases.values().forEach(LiveKeys::close);
    }
}
