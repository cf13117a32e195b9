package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Printable;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.KeyCommand;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Measures pages of keys on one connection. Most keys cost one command; only those large enough to have been sampled or
 * to be over a limit get more.
 */
final class KeyMeasurer {
    /** About a millisecond of the server's time. */
    private static final int ELEMENTS_PER_BATCH = 2500;
    /** A key with more elements than the first look samples cannot be smaller. */
    private static final int SECOND_LOOK_BYTES = 2048;

    /** The most that an ordinary key adds to the time of a first look. */
    private static final long USUAL_KEY_NANOS = 20_000;

    private static final KeyCommand FIRST_LOOK =
            new KeyCommand(ReadCommand.MEMORY_USAGE, "SAMPLES", String.valueOf(KeySizer.FIRST_SAMPLES));
    /** Two arguments fewer save the server a sixth of the call. */
    private static final KeyCommand KEPT_SIZE = new KeyCommand(ReadCommand.MEMORY_USAGE);

    private static final Set<String> COMPACT_ENCODINGS = Set.of("listpack", "listpackex", "ziplist", "intset");

    private final ScannedNode node;
    private final Pacer pacer;
    private final NodeConnection connection;
    private final boolean exact;
    private final KeyLengths lengths;
    private final KeySizer sizer;
    private final StreamQuestions streams;
    private final double secondLookBytes;
    private final boolean keepsSizes;
    private boolean firstLookWasQuick;

    KeyMeasurer(ScannedNode node, KeyLengths lengths, boolean exact) {
        this.node = node;
        this.pacer = node.pacer;
        this.connection = node.connection;
        this.exact = exact;
        this.lengths = lengths;
        this.sizer = new KeySizer(pacer, node.info);
        this.streams = new StreamQuestions(lengths);
        this.secondLookBytes = Math.min(SECOND_LOOK_BYTES, lengths.limits().lowestSizeLimit());
        this.keepsSizes = node.info.has(ServerFacts.KEEPS_SIZES);
    }

    /** Measures keys in round trips of their own. */
    void measure(List<Measurement> keys, boolean withLfu) {
        List<Reply> replies = pacer.exchange(queueFirstLook(keys, withLfu));
        readFirstLook(keys, withLfu, replies.iterator());
        finish(keys);
    }

    /** Queues the first commands for these keys, and returns how many replies they will bring. */
    int queueFirstLook(List<Measurement> keys, boolean withLfu) {
        int replies = 0;
        for (Measurement key : keys) {
            key.reset();
            if (withLfu) {
                connection.send(ReadCommand.OBJECT_FREQ, key.name);
                replies++;
            }
            if (node.memoryUsage) {
                connection.send(keepsSizes ? KEPT_SIZE : FIRST_LOOK, key.name);
                replies++;
            }
            if (key.detailWeight > 0) {
                replies += queueDetail(key);
            }
        }
        return replies;
    }

    void readFirstLook(List<Measurement> keys, boolean withLfu, Iterator<Reply> replies) {
        firstLookWasQuick = pacer.lastBusyNanos() < KeySizer.QUICK_NANOS + keys.size() * USUAL_KEY_NANOS;
        for (Measurement key : keys) {
            if (withLfu) {
                Long counter = node.number(key, replies.next(), false);
                key.lfu = counter == null ? KeySample.UNKNOWN : counter.intValue();
            }
            if (node.memoryUsage) {
                Long bytes = node.number(key, replies.next(), true);
                if (bytes != null) {
                    key.size = new KeySize(null, bytes, keepsSizes || bytes < SECOND_LOOK_BYTES, null, null);
                    key.sampledBytes = keepsSizes ? KeySample.UNKNOWN : bytes;
                }
            }
            if (key.detailWeight > 0) {
                readDetail(key, replies);
            }
        }
    }

    int queueDetail(Measurement key) {
        connection.send(ReadCommand.TYPE, key.name);
        connection.send(ReadCommand.PTTL, key.name);
        return 2;
    }

    void readDetail(Measurement key, Iterator<Reply> replies) {
        Reply type = replies.next();
        Long ttl = node.number(key, replies.next(), false);
        if (node.accepts(key, type, !node.memoryUsage)) {
            if (type.asText().equals("none")) {
                key.fate = Measurement.Fate.GONE;
            } else {
                KeyType named = new KeyType(Printable.of(type.asText()));
                // What a module reports of its value is its own affair.
                boolean known =
                        named.equals(KeyType.STRING) || (key.size.exact() && ReadCommand.lengthOf(named) != null);
                Long bytes = key.size.bytes();
                Long knownTtl = ttl == null || ttl < KeySize.NO_TTL ? null : ttl;
                key.size = new KeySize(named, bytes, known && bytes != null, key.size.elements(), knownTtl);
            }
        }
    }

    /** Finishes the keys that need more than a first look. */
    void finish(List<Measurement> page) {
        List<Measurement> large = new ArrayList<>();
        for (Measurement key : page) {
            if (key.isMeasurable()
                    && (key.size.bytes() == null
                            || key.size.bytes() >= secondLookBytes
                            || !lengths.budgets().apply(key.name).isEmpty())) {
                key.detailWeight = 1;
                large.add(key);
            }
        }
        if (large.isEmpty()) {
            return;
        }
        addDetails(large);
        resample(large.stream().filter(this::mayResample).toList());
        lengths.addNeeded(large);
        for (Measurement key : large) {
            if (key.isMeasurable() && key.isEstimate() && key.resampled) {
                key.size = sizer.settle(key.name, key.size, key.resampleNanos);
                if (exact) {
                    lookCloser(key);
                }
            }
        }
        streams.addGroups(large);
        for (Measurement key : large) {
            key.lengthDecides = lengths.decides(key);
            key.memory = node.memoryFor(key.size);
        }
    }

    /** Spends more on a key whose size is still an estimate. */
    void lookCloser(Measurement key) {
        if (!key.isEstimate() || !key.resampled) {
            return;
        }
        // It may have moved or gone since it was first seen.
        connection.send(ReadCommand.OBJECT_ENCODING, key.name);
        if (pacer.exchange(1).get(0).value() == null) {
            return;
        }
        // The node may have been slow only for a moment.
        key.size = sizer.resample(key.name, key.size);
        if (exact && key.isEstimate() && key.size.elements() != null && !KeyType.STREAM.equals(key.size.type())) {
            touch(key, at -> {
                key.size = new KeySizer(at.pacer, at.info).walk(key.name, key.size);
                return true;
            });
        }
    }

    /** Runs commands that count as a use of the key: on a replica if it is spared here, and else not at all. */
    boolean touch(Measurement key, Predicate<ScannedNode> commands) {
        Replicas replicas = lengths.replicas();
        return key.isSpared() ? replicas != null && replicas.ask(node.db(), commands) : commands.test(node);
    }

    /** SAMPLES bounds neither the work on a module's value nor that on a stream's consumers. */
    private boolean mayResample(Measurement key) {
        if (!key.isMeasurable() || !key.isEstimate() || ReadCommand.lengthOf(key.size.type()) == null) {
            return false;
        }
        return !KeyType.STREAM.equals(key.size.type())
                || key.size.weight() < KeySizer.FEW_CONSUMERS_BYTES
                || firstLookWasQuick;
    }

    /** Adds what a report shows of a listed key and was not needed to count it. */
    void describe(List<Measurement> keys) {
        addDetails(keys);
        lengths.addForShow(keys);
    }

    private void addDetails(List<Measurement> keys) {
        List<Measurement> unknown =
                keys.stream().filter(key -> key.size.type() == null).toList();
        int queued = unknown.stream().mapToInt(this::queueDetail).sum();
        Iterator<Reply> replies = pacer.exchange(queued).iterator();
        unknown.forEach(key -> readDetail(key, replies));
    }

    /** Samples more elements, in batches that together visit about as many as one such command may. */
    private void resample(List<Measurement> keys) {
        List<Measurement> batch = new ArrayList<>();
        long elements = 0;
        for (Measurement key : keys) {
            batch.add(key);
            elements += key.size.weight() / 64;
            if (elements >= ELEMENTS_PER_BATCH) {
                resampleBatch(batch);
                batch.clear();
                elements = 0;
            }
        }
        resampleBatch(batch);
    }

    private void resampleBatch(List<Measurement> batch) {
        for (Measurement key : batch) {
            connection.send(ReadCommand.OBJECT_ENCODING, key.name);
            connection.send(ReadCommand.MEMORY_USAGE, key.name, "SAMPLES", KeySizer.SAMPLES);
        }
        Iterator<Reply> replies = pacer.exchange(2 * batch.size()).iterator();
        for (Measurement key : batch) {
            Reply encoding = replies.next();
            key.encoding = node.accepts(key, encoding, false) ? encoding.asText() : "";
            Long bytes = node.number(key, replies.next(), true);
            if (bytes != null) {
                key.size = key.size.withBytes(bytes, isTooSmallToBeSampled(key, bytes));
                key.resampled = true;
                key.resampleNanos = pacer.lastBusyNanos();
            }
        }
    }

    private boolean isTooSmallToBeSampled(Measurement key, long bytes) {
        KeyType type = requireNonNull(key.size.type());
        return COMPACT_ENCODINGS.contains(key.encoding)
                || (type.isSplittable()
                        && bytes <= (long) KeySizer.SAMPLES * node.leastBytesPerElement(type, key.encoding));
    }
}
