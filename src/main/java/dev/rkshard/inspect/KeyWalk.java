package dev.rkshard.inspect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.Cancellation;
import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeySize;
import dev.rkshard.model.KeyType;
import dev.rkshard.model.ServerBuild;
import dev.rkshard.model.Units;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.redis.ElementPager;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One reading of one key, on one connection. */
final class KeyWalk {
    /** Keeps MEMORY USAGE to a fraction of a millisecond. */
    private static final int SAMPLES = 1000;

    /** Where no element costs more than this many times the mean, any sample of them is a good one. */
    private static final double ALIKE = 1.25;

    private static final Set<String> LARGE_ENCODINGS = Set.of("hashtable", "skiplist", "quicklist", "stream");

    /** A list that takes less has fewer nodes than {@link #SAMPLES}. */
    private static final long FEW_NODES_BYTES = 4 * Units.MIB;

    private final Pacer pacer;
    private final Inspector.Request request;
    private final KeyName key;
    private final KeyType type;
    private final Cancellation cancellation;
    private final ElementTally tally;
    private final MemoryModel model;
    private final List<String> notes = new ArrayList<>();
    private double modelledBytes;
    private double costliestElement;

    KeyWalk(Pacer pacer, Inspector.Request request, KeyType type, Cancellation cancellation) {
        this.pacer = pacer;
        this.request = request;
        this.key = request.key();
        this.type = type;
        this.cancellation = cancellation;
        tally = new ElementTally(request.top(), request.showNames());
        model = MemoryModel.of(requireNonNullElse(
                ServerInfo.read(pacer.connection(), "default").build(), new ServerBuild("redis", "7.0", true)));
    }

    KeyProfile profile(boolean inCluster, LongConsumer onLength, LongConsumer onProgress) {
        // These two come first, since reading the length counts as a use on older servers.
        Long idle = ask(ReadCommand.OBJECT_IDLETIME).longOrNull();
        Long lfu = idle != null ? null : ask(ReadCommand.OBJECT_FREQ).longOrNull();
        Reply encodingReply = ask(ReadCommand.OBJECT_ENCODING);
        String encoding = encodingReply.value() == null ? null : KeyName.printable(encodingReply.asText());
        Long ttl = ask(ReadCommand.PTTL).longOrNull();
        pacer.connection().send(ReadCommand.MEMORY_USAGE, key, "SAMPLES", SAMPLES);
        Long sampledBytes = pacer.exchange(1).get(0).longOrNull();
        Long length = length();
        KeyProfile.Neighbours neighbours = inCluster ? SlotNeighbours.of(pacer, key, request.top()) : null;
        boolean walkable = type.isSplittable() || type.equals(KeyType.LIST) || type.equals(KeyType.STREAM);
        onLength.accept(requireNonNullElse(length, 0L));
        boolean complete = !walkable || walk(length, onProgress);
        boolean sampled = walkable
                && (length == null || length > SAMPLES)
                && (encoding == null || LARGE_ENCODINGS.contains(encoding));
        return new KeyProfile(
                1,
                key,
                request.db(),
                key.slot(),
                key.tag(),
                pacer.connection().address().toString(),
                complete,
                new KeySize(
                        type,
                        sampled && length != null ? corrected(sampledBytes, length) : sampledBytes,
                        sampledBytes != null && !sampled && length != null,
                        length,
                        ttl == null || ttl < KeySize.NO_TTL ? null : ttl),
                encoding,
                idle,
                lfu,
                walkable ? tally.contents() : null,
                neighbours,
                notes);
    }

    private Reply ask(ReadCommand command) {
        pacer.connection().send(command, key);
        return pacer.exchange(1).get(0);
    }

    private @Nullable Long length() {
        ReadCommand command = ReadCommand.lengthOf(type);
        return command == null ? null : ask(command).longOrNull();
    }

    /** Returns whether it came to the end. An interrupt ends it early, and what was read is still worth showing. */
    private boolean walk(@Nullable Long length, LongConsumer onProgress) {
        // A key that grows as fast as it is read would never end.
        long most = Math.min(request.mostElements(), length == null ? Long.MAX_VALUE : 2 * length + SAMPLES);
        StreamPager entries = new StreamPager(pacer, key);
        ElementPager elements = new ElementPager(pacer, key, type, ElementPager.Detail.MEMBERS);
        boolean stream = type.equals(KeyType.STREAM);
        try {
            while (stream ? entries.hasNext() : elements.hasNext()) {
                if (tally.count() >= most) {
                    notes.add(
                            most == request.mostElements()
                                    ? "The walk stopped at --max-elements."
                                    : "The walk stopped: the key grows faster than it is read.");
                    return false;
                }
                (stream ? entries.next() : elements.next()).forEach(this::add);
                onProgress.accept(tally.count());
            }
            if (length == null || tally.count() == length) {
                return true;
            }
            Long lengthAfter = length();
            boolean gone = lengthAfter == null || lengthAfter == 0;
            notes.add(
                    gone
                            ? "The key was emptied, removed or moved while it was read."
                            : "The key changed while it was read: its length went from " + Units.count(length) + " to "
                                    + Units.count(lengthAfter) + ".");
            return !gone;
        } catch (Failure e) {
            if (!cancellation.isCancelled()) {
                throw e;
            }
            notes.add("The walk was interrupted.");
            return false;
        }
    }

    private void add(ElementPager.Element element) {
        // A score takes eight bytes however it is written, so only a member's own length tells members apart.
        long valueLength = type.equals(KeyType.ZSET) ? 0 : element.valueLength();
        if (type.isSplittable()) {
            tally.addNamed(requireNonNull(element.member()), element.memberLength() + valueLength);
        } else {
            tally.addNext(element.member(), element.memberLength() + valueLength);
        }
        double cost = model.elementBytes(type, element.memberLength(), valueLength);
        modelledBytes += cost;
        costliestElement = Math.max(costliestElement, cost);
    }

    /** The server scales up its first elements, which is far off where a few are large. The walk has seen them all. */
    private @Nullable Long corrected(@Nullable Long sampledBytes, long length) {
        if (tally.count() == 0 || type.equals(KeyType.STREAM)) {
            return sampledBytes;
        }
        double mean = modelledBytes / tally.count();
        double modelled = mean * length + model.tableBytes(type, length);
        boolean serverIsRight =
                costliestElement <= ALIKE * mean || (type.equals(KeyType.LIST) && modelled < FEW_NODES_BYTES);
        return sampledBytes != null && serverIsRight ? sampledBytes : Long.valueOf(Math.round(modelled));
    }
}
