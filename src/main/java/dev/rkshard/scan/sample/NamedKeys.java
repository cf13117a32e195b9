package dev.rkshard.scan.sample;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.scan.KeyProbe;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The keys of one shard that are looked at one by one: those that traffic or a log names, and the largest drawn ones. */
final class NamedKeys {
    private final Map<Integer, List<KeyName>> names = new TreeMap<>();
    private final Map<Integer, KeyProbe.Batch> asked = new TreeMap<>();
    private final Map<Integer, KeyProbe.Batch> drawn = new TreeMap<>();

    /** Gives each a first look. Only the hot ones may be touched, since the application does that all the time. */
    void measure(KeyProbe probe, Collection<KeyId> hot, Collection<KeyId> logged) {
        Set<KeyId> inUse = Set.copyOf(hot);
        Stream.concat(hot.stream(), logged.stream())
                .distinct()
                .filter(key -> !key.key().isAbbreviation())
                .forEach(key -> names.computeIfAbsent(key.db(), unused -> new ArrayList<>())
                        .add(key.key()));
        names.forEach((db, own) -> {
            KeyProbe.Batch batch = new KeyProbe.Batch(db);
            own.forEach(name -> batch.add(name, name.slot(), true));
            asked.put(db, batch);
            probe.measure(batch, name -> inUse.contains(new KeyId(db, name)));
        });
    }

    /** Settles their sizes, and those of these drawn keys. */
    void lookCloser(KeyProbe probe, List<KeySample> largest) {
        Set<KeyId> known = new HashSet<>(known().keySet());
        known.addAll(closer().keySet());
        largest.stream()
                .filter(key -> !known.contains(key.id()) && !key.key().isAbbreviation())
                .forEach(key ->
                        drawn.computeIfAbsent(key.db(), KeyProbe.Batch::new).add(key));
        Stream.concat(asked.values().stream(), drawn.values().stream()).forEach(probe::lookCloser);
    }

    /** Those that were asked for by name, and exist. */
    Map<KeyId, KeySample> known() {
        return found(asked);
    }

    /** The drawn keys that got a closer look. */
    Map<KeyId, KeySample> closer() {
        return found(drawn);
    }

    private static Map<KeyId, KeySample> found(Map<Integer, KeyProbe.Batch> batches) {
        Map<KeyId, KeySample> found = new LinkedHashMap<>();
        batches.values().forEach(batch -> IntStream.range(0, batch.size())
                .mapToObj(batch::found)
                .filter(key -> key != null && !key.size().equals(KeySize.UNKNOWN))
                .forEach(key -> found.put(key.id(), key)));
        return found;
    }

    /** What is known of those that were asked for by name, whether they exist or not. */
    List<KeyStats> stats(String shard) {
        List<KeyStats> stats = new ArrayList<>();
        known().values().forEach(key -> stats.add(KeyStats.of(key, shard, null, true)));
        asked.forEach((db, batch) -> IntStream.range(0, batch.size())
                .filter(batch::isGone)
                .mapToObj(index -> new KeyId(db, requireNonNull(names.get(db)).get(index)))
                .forEach(id -> stats.add(KeyStats.of(KeySample.of(id), shard, null, false))));
        return stats;
    }

    /** How many may be over a length limit, and could not be asked. */
    long undecided() {
        return Stream.concat(asked.values().stream(), drawn.values().stream())
                .mapToLong(KeyProbe.Batch::undecided)
                .sum();
    }
}
