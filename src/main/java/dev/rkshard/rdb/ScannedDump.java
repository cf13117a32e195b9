package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.rdb.format.DumpHeader;
import dev.rkshard.rdb.format.DumpKey;
import dev.rkshard.rdb.format.DumpParser;
import dev.rkshard.rdb.format.DumpValue;
import dev.rkshard.tally.Tally;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One pass over one dump, into a tally. */
final class ScannedDump implements DumpParser.Keys {
    /** Enough keys to tell a shard from a standalone server. */
    private static final int HEAD_KEYS = 4096;

    private static final long HEAD_BYTES = Units.MIB;

    final DumpFile file;
    final Tally tally;
    final KeySketch sketch;
    final Map<KeyId, KeySample> watched = new HashMap<>();
    final BitSet strandedSlots = new BitSet();
    long strandedKeys;
    long expiredKeys;
    long expiredBytes;
    long unmodelledKeys;
    boolean hasLfu;
    boolean complete;

    /** Null if the reading was stopped before it began. */
    @Nullable
    DumpHeader header;

    private final DumpSettings settings;
    private final @Nullable Boolean inCluster;
    private final SlotSet owned;
    private final SlotSet wantedSlots;
    private final KeyRelay relay;

    /** Keys wait here until it is known what a key costs. */
    private final List<DumpKey> head = new ArrayList<>();

    private long headBytes;
    private int slotLinkBytes = -1;

    /** Keys outside {@code owned} are stranded. Where {@code inCluster} is null, the first keys decide it. */
    ScannedDump(DumpFile file, DumpSettings settings, @Nullable Boolean inCluster, SlotSet owned, Executor tallying) {
        this.file = file;
        this.settings = settings;
        this.tally = new Tally(file.name(), settings.tally(), settings.files().size());
        this.sketch = new KeySketch(settings.files().size() > 1);
        this.wantedSlots =
                SlotSet.of(settings.wanted().stream().map(id -> id.key().slot()).toList());
        this.inCluster = inCluster;
        this.owned = owned;
        this.relay = new KeyRelay(counter(tally, settings.listener()), tallying);
    }

    /** The relay's thread has the tally to itself until {@link #run} ends. It reads no field of an object that parses. */
    private static Consumer<KeySample> counter(Tally tally, KeyListener listener) {
        return sample -> {
            tally.add(sample, 1);
            listener.key(tally.shard(), sample);
        };
    }

    /** Keeps what it has, and stays incomplete, once {@code stop} fires. */
    ScannedDump run(Cancellation stop, LongConsumer progress) {
        try {
            file.read(stop, progress, in -> {
                DumpParser parser = new DumpParser(in, settings.allocator());
                header = parser.header();
                parser.parse(this);
            });
            complete = true;
        } catch (Failure e) {
            // Ctrl-C also ends the writer of a pipe, which then looks truncated.
            if (!stop.isCancelled()) {
                throw e;
            }
        }
        if (header != null && slotLinkBytes < 0) {
            releaseHead();
        }
        relay.finish();
        return this;
    }

    /** The dump's own time, or else the file's. */
    @Nullable
    Instant madeAt() {
        return header == null || header.madeAt() == null ? file.modifiedAt() : header.madeAt();
    }

    /** What of its shard's data was not read, or null. */
    @Nullable
    String unread() {
        return header == null || !complete
                ? "interrupted before the end of the file"
                : file.later().unread(header.isBase(), header.appendedBytes);
    }

    /** Whether the sizes hold on a server of this kind. */
    boolean isSizedFor(boolean cluster) {
        return header == null || slotLinkBytes == slotLinkBytes(cluster);
    }

    /** The slots with keys that were counted. */
    SlotSet countedSlots() {
        BitSet counted = new BitSet();
        sketch.slots().stream().filter(slot -> tally.keysIn(slot) > 0).forEach(counted::set);
        return SlotSet.of(counted);
    }

    @Override
    public boolean accept(DumpKey key) {
        if (slotLinkBytes >= 0) {
            count(key);
        } else {
            head.add(key);
            headBytes += key.name().length();
            if (inCluster != null || head.size() == HEAD_KEYS || headBytes > HEAD_BYTES) {
                releaseHead();
            }
        }
        return true;
    }

    private void releaseHead() {
        SlotSet slots = SlotSet.of(head.stream().map(key -> key.name().slot()).toList());
        slotLinkBytes = slotLinkBytes(inCluster != null ? inCluster : new SlotSpread(List.of(slots)).lacksAShard());
        head.forEach(this::count);
        head.clear();
    }

    private int slotLinkBytes(boolean cluster) {
        return MemoryModel.of(requireNonNull(header).build(settings.allocator()), settings.allocator(), cluster)
                .slotLinkBytes();
    }

    private void count(DumpKey key) {
        int slot = key.name().slot();
        sketch.add(key.name(), slot);
        if (!settings.scope().includes(key.name(), slot)) {
            return;
        }
        if (key.expired()) {
            expiredKeys++;
            expiredBytes += key.bytes() + slotLinkBytes;
        } else if (!owned.contains(slot)) {
            strandedKeys++;
            strandedSlots.set(slot);
        } else {
            KeySample sample = key.sample(slot, slotLinkBytes, settings.withLfu());
            hasLfu |= sample.lfu() != KeySample.UNKNOWN;
            unmodelledKeys += key.value().kind() == DumpValue.Kind.UNMODELLED ? 1 : 0;
            relay.add(sample);
            if (wantedSlots.contains(slot) && settings.wanted().contains(sample.id())) {
                watched.put(sample.id(), sample);
            }
        }
    }
}
