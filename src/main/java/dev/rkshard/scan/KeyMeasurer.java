package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.KeyCommand;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.tally.Tally;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Measures pages of keys on one connection. Most keys cost one command; only those large enough to have been sampled or
 * to be over a limit get more, and only those that could be over a limit are asked for their length, which touches them.
 */
final class KeyMeasurer {
    /** About a millisecond of the server's time. */
    private static final int ELEMENTS_PER_BATCH = 2500;
    /** A key with more elements than the first look samples cannot be smaller. */
    private static final int SECOND_LOOK_BYTES = 2048;
    /** Even on a server where asking touches the key, one this large is worth it. */
    private static final long NOTABLE_BYTES = Units.MIB;

    /** The most that an ordinary key adds to the time of a first look. */
    private static final long USUAL_KEY_NANOS = 20_000;

    /** A string in an allocation of just the limit's size is under the limit, whatever its key adds. */
    private static final int KEY_OVERHEAD = 128;

    /** A collection that is over its length only if its elements are smaller than this is too light to matter. */
    private static final int TELLING_ELEMENT_BYTES = 16;

    private static final KeyCommand FIRST_LOOK =
            new KeyCommand(ReadCommand.MEMORY_USAGE, "SAMPLES", String.valueOf(KeySizer.FIRST_SAMPLES));
    private static final Set<String> COMPACT_ENCODINGS = Set.of("listpack", "listpackex", "ziplist", "intset");

    private final Pacer pacer;
    private final NodeConnection connection;
    private final Capabilities can;
    private final ScanSettings settings;
    private final Limits limits;
    private final Tally tally;
    private final Predicate<Reply> worthWaitingFor;
    private final double secondLookBytes;
    private final TouchBudget touches;
    private final KeySizer sizer;
    private final boolean keepsSizes;
    private boolean firstLookWasQuick;

    /** An error that {@code worthWaitingFor} accepts fails the page, so that it is tried again; others are the key's. */
    KeyMeasurer(
            Pacer pacer,
            Capabilities can,
            ScanSettings settings,
            Tally tally,
            TouchBudget touches,
            Predicate<Reply> worthWaitingFor) {
        this.pacer = pacer;
        this.connection = pacer.connection();
        this.can = can;
        this.settings = settings;
        this.limits = settings.tally().limits();
        this.tally = tally;
        this.touches = touches;
        this.sizer = new KeySizer(pacer, can.info());
        this.keepsSizes = can.info().has(ServerFacts.KEEPS_SIZES);
        this.worthWaitingFor = worthWaitingFor;
        this.secondLookBytes = Math.min(SECOND_LOOK_BYTES, limits.lowestSizeLimit());
    }

    /** The first look as a round trip of its own. */
    void takeFirstLook(List<Measurement> looks, boolean withLfu) {
        readFirstLook(
                looks, withLfu, pacer.exchange(queueFirstLook(looks, withLfu)).iterator());
    }

    /** Queues the first commands for these keys, and returns how many replies they will bring. */
    int queueFirstLook(List<Measurement> looks, boolean withLfu) {
        int replies = 0;
        for (Measurement look : looks) {
            look.reset();
            if (withLfu) {
                connection.send(ReadCommand.OBJECT_FREQ, look.key);
                replies++;
            }
            if (can.memoryUsage()) {
                connection.send(FIRST_LOOK, look.key);
                replies++;
            }
            if (look.detailWeight > 0) {
                replies += queueDetail(look);
            }
        }
        return replies;
    }

    void readFirstLook(List<Measurement> looks, boolean withLfu, Iterator<Reply> replies) {
        firstLookWasQuick = pacer.lastBusyNanos() < KeySizer.QUICK_NANOS + looks.size() * USUAL_KEY_NANOS;
        for (Measurement look : looks) {
            if (withLfu) {
                Long counter = number(look, replies.next(), false);
                look.lfu = counter == null ? KeySample.UNKNOWN : counter.intValue();
            }
            if (can.memoryUsage()) {
                Long bytes = number(look, replies.next(), true);
                if (bytes != null) {
                    look.size = new KeySize(null, bytes, keepsSizes || bytes < SECOND_LOOK_BYTES, null, null);
                    look.sampledBytes = keepsSizes ? KeySample.UNKNOWN : bytes;
                }
            }
            if (look.detailWeight > 0) {
                readDetail(look, replies);
            }
        }
    }

    int queueDetail(Measurement look) {
        connection.send(ReadCommand.TYPE, look.key);
        connection.send(ReadCommand.PTTL, look.key);
        return 2;
    }

    void readDetail(Measurement look, Iterator<Reply> replies) {
        Reply type = replies.next();
        Long ttl = number(look, replies.next(), false);
        if (accepts(look, type, !can.memoryUsage())) {
            if (type.asText().equals("none")) {
                look.fate = Measurement.Fate.GONE;
            } else {
                KeyType named = new KeyType(Printable.of(type.asText()));
                // What a module reports of its value is its own affair.
                boolean exact =
                        named.equals(KeyType.STRING) || (look.size.exact() && ReadCommand.lengthOf(named) != null);
                look.size = new KeySize(
                        named,
                        look.size.bytes(),
                        exact && look.size.bytes() != null,
                        look.size.elements(),
                        ttl == null || ttl < KeySize.NO_TTL ? null : ttl);
            }
        }
    }

    /** Finishes the keys that need more than a first look. */
    void finish(List<Measurement> page) {
        List<Measurement> large = new ArrayList<>();
        for (Measurement look : page) {
            if (look.isMeasurable()
                    && (look.size.bytes() == null
                            || look.size.bytes() >= secondLookBytes
                            || !tally.budgetsOf(look.key).isEmpty())) {
                look.detailWeight = 1;
                large.add(look);
            }
        }
        if (large.isEmpty()) {
            return;
        }
        addDetails(large);
        resample(large.stream().filter(this::mayResample).toList());
        large.forEach(look -> look.lengthDecides = lengthDecides(look));
        addLengths(large.stream().filter(this::needsLength).toList(), true);
        for (Measurement look : large) {
            if (look.isMeasurable() && look.isEstimate() && look.resampled) {
                look.size = sizer.settle(look.key, look.size, look.resampleNanos);
                if (settings.exact()) {
                    lookCloser(look);
                }
            }
            look.lengthDecides = lengthDecides(look);
        }
    }

    /** Spends more on a key whose size is still an estimate. */
    void lookCloser(Measurement look) {
        if (!look.isEstimate() || !look.resampled) {
            return;
        }
        // It may have moved or gone since it was first seen.
        connection.send(ReadCommand.OBJECT_ENCODING, look.key);
        if (pacer.exchange(1).get(0).value() != null) {
            look.size = sizer.lookCloser(look.key, look.size, settings.exact());
        }
    }

    /** SAMPLES bounds neither the work on a module's value nor that on a stream's consumers. */
    private boolean mayResample(Measurement look) {
        if (!look.isMeasurable() || !look.isEstimate() || ReadCommand.lengthOf(look.size.type()) == null) {
            return false;
        }
        return !KeyType.STREAM.equals(look.size.type())
                || look.size.weight() < KeySizer.FEW_CONSUMERS_BYTES
                || firstLookWasQuick;
    }

    private List<Measurement> touchable(List<Measurement> looks) {
        touches.decide(looks, pacer, can);
        return looks.stream().filter(look -> Boolean.TRUE.equals(look.mayTouch)).toList();
    }

    /** Adds what a report shows of a listed key and was not needed to count it. */
    void describe(List<Measurement> looks) {
        addDetails(looks);
        addLengths(
                looks.stream()
                        .filter(look -> can.noTouch() && look.size.elements() == null)
                        .toList(),
                false);
    }

    private void addDetails(List<Measurement> looks) {
        List<Measurement> unknown =
                looks.stream().filter(look -> look.size.type() == null).toList();
        Iterator<Reply> replies = pacer.exchange(
                        unknown.stream().mapToInt(this::queueDetail).sum())
                .iterator();
        unknown.forEach(look -> readDetail(look, replies));
    }

    /** Samples more elements, in batches that together visit about as many as one such command may. */
    private void resample(List<Measurement> looks) {
        List<Measurement> batch = new ArrayList<>();
        long elements = 0;
        for (Measurement look : looks) {
            batch.add(look);
            elements += look.size.weight() / 64;
            if (elements >= ELEMENTS_PER_BATCH) {
                resampleBatch(batch);
                batch.clear();
                elements = 0;
            }
        }
        resampleBatch(batch);
    }

    private void resampleBatch(List<Measurement> batch) {
        for (Measurement look : batch) {
            connection.send(ReadCommand.OBJECT_ENCODING, look.key);
            connection.send(ReadCommand.MEMORY_USAGE, look.key, "SAMPLES", KeySizer.SAMPLES);
        }
        Iterator<Reply> replies = pacer.exchange(2 * batch.size()).iterator();
        for (Measurement look : batch) {
            Reply encoding = replies.next();
            look.encoding = accepts(look, encoding, false) ? encoding.asText() : "";
            Long bytes = number(look, replies.next(), true);
            if (bytes != null) {
                look.size = look.size.withBytes(bytes, isTooSmallToBeSampled(look, bytes));
                look.resampled = true;
                look.resampleNanos = pacer.lastBusyNanos();
            }
        }
    }

    private boolean isTooSmallToBeSampled(Measurement look, long bytes) {
        KeyType type = requireNonNull(look.size.type());
        return COMPACT_ENCODINGS.contains(look.encoding)
                || (type.isSplittable()
                        && bytes <= (long) KeySizer.SAMPLES * can.leastBytesPerElement(type, look.encoding));
    }

    private boolean needsLength(Measurement look) {
        KeyType type = look.size.type();
        if (type == null || look.size.bytes() == null) {
            return true;
        }
        double limit = limits.maxElements(type);
        for (Budget budget : tally.budgetsOf(look.key)) {
            if (budget.maxElements() != null && !type.equals(KeyType.STRING)) {
                limit = Math.min(limit, budget.maxElements().doubleValue());
            }
        }
        long bytes = look.size.bytes();
        return bytes > limit * can.leastBytesPerElement(type, look.encoding)
                || bytes >= Math.min((double) NOTABLE_BYTES, limits.get(Limit.MAX_KEY_BYTES))
                || (!look.size.exact() && type.isSplittable());
    }

    private boolean lengthDecides(Measurement look) {
        KeyType type = look.size.type();
        long valueBytes = look.size.weight() - look.key.length() - KEY_OVERHEAD;
        if (type == null || limits.isSurelyBig(look.size)) {
            return false;
        }
        double perElement = Math.max(
                type.equals(KeyType.STRING) ? 0 : TELLING_ELEMENT_BYTES, can.leastBytesPerElement(type, look.encoding));
        return valueBytes > limits.maxElements(type) * perElement;
    }

    private void addLengths(List<Measurement> looks, boolean essential) {
        List<Measurement> asked = touchable(looks.stream()
                .filter(look -> look.isMeasurable() && ReadCommand.lengthOf(look.size.type()) != null)
                .toList());
        asked.forEach(look -> connection.send(requireNonNull(ReadCommand.lengthOf(look.size.type())), look.key));
        Iterator<Reply> replies = pacer.exchange(asked.size()).iterator();
        for (Measurement look : asked) {
            Long length = number(look, replies.next(), essential);
            if (length != null) {
                look.size = look.size.withElements(length);
                if (look.size.bytes() != null
                        && length <= (look.resampled ? KeySizer.SAMPLES : KeySizer.FIRST_SAMPLES)) {
                    look.size = look.size.withBytes(look.size.bytes(), true);
                }
            }
        }
    }

    private @Nullable Long number(Measurement look, Reply reply, boolean essential) {
        return accepts(look, reply, essential) ? reply.longOrNull() : null;
    }

    /** Whether the reply holds an answer. If not, records what that says of the key. */
    private boolean accepts(Measurement look, Reply reply, boolean essential) {
        if (reply.value() != null) {
            return true;
        }
        if (reply.isNil()) {
            look.fate = Measurement.Fate.GONE;
        } else if (reply.isRedirect()) {
            look.fate = Measurement.Fate.MOVED;
        } else if (worthWaitingFor.test(reply)) {
            throw new NodeFailure(connection.address() + " answers: " + reply.error(), true, null);
        } else if (essential && !reply.isError("WRONGTYPE")) {
            look.refusal = reply;
        }
        return false;
    }
}
