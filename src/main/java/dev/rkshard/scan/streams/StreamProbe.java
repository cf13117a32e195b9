package dev.rkshard.scan.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.memory.LiveStreamSizer;
import dev.rkshard.memory.MemoryModel;
import dev.rkshard.memory.StreamBytes;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.StreamGroup;
import dev.rkshard.model.keys.StreamGroups;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds their groups and their true memory to the sizes of streams. Asking counts as a use of the key. */
public final class StreamProbe {
    public static final String REMEDY = "That needs EVAL_RO, XINFO and XLEN.";

    /** A smaller stream has no room for more groups than are quick to list. */
    private static final long FEW_GROUPS_BYTES = Units.MIB / 2;

    /** MEMORY USAGE visits every group, in as little as 0.03 microseconds, a fiftieth of what listing it takes. */
    private static final long FEW_GROUPS_NANOS = 400_000;

    private static final int TIMINGS = 5;
    private static final int MOST_PER_BATCH = 16;
    private static final Duration WALKING_TIME = Duration.ofSeconds(15);

    /** Fewer pending entries are no problem, and matter only to the size of a stream that has little else. */
    private static final int FEW_PENDING = 100;

    private static final int BYTES_TO_OUTWEIGH_AN_ID = 20_000;

    /**
     * A stream to ask about.
     *
     * @param size with the bytes that MEMORY USAGE gave
     * @param slowToSize whether that took so long that it must not be repeated
     */
    public record Asked(KeyName key, KeySize size, boolean slowToSize) {}

    /** What one more MEMORY USAGE, of the first node alone, has shown. */
    private record Glance(Asked stream, boolean fewGroups, boolean nodesAlike) {}

    private final PendingWalk pendingIds = new PendingWalk(WALKING_TIME);
    private boolean denied;

    /** In their order. A stream that could not be asked has no groups; one that has gone stays as it was. */
    public List<KeySize> describe(Pacer pacer, ServerInfo info, List<Asked> streams) {
        List<KeySize> sizes = new ArrayList<>();
        while (sizes.size() < streams.size() && !denied) {
            List<Glance> batch = new ArrayList<>();
            long bytes = 0;
            for (int i = sizes.size();
                    i < streams.size() && bytes < FEW_GROUPS_BYTES && batch.size() < MOST_PER_BATCH;
                    i++) {
                batch.add(glance(pacer, info, streams.get(i)));
                bytes += streams.get(i).size().weight();
            }
            batch.forEach(one ->
                    GroupScript.send(pacer.connection(), info, one.stream().key(), !one.fewGroups()));
            Iterator<Reply> replies = pacer.exchange(batch.size()).iterator();
            for (Glance one : batch) {
                Reply reply = replies.next();
                denied |= isDenial(reply);
                sizes.add(
                        reply.value() == null ? one.stream().size() : sized(pacer, info, one, GroupScript.read(reply)));
            }
        }
        streams.subList(sizes.size(), streams.size()).forEach(stream -> sizes.add(stream.size()));
        return sizes;
    }

    /** Whether the server has refused to say anything of groups. */
    public boolean isDenied() {
        return denied;
    }

    /** Servers word a refusal inside a script in several ways. */
    private static boolean isDenial(Reply reply) {
        return reply.isError()
                && !reply.isRedirect()
                && !reply.isUnavailable()
                && !reply.isKeyDenied()
                && !requireNonNull(reply.error()).contains("non local key");
    }

    private static Glance glance(Pacer pacer, ServerInfo info, Asked stream) {
        long bytes = stream.size().weight();
        if (bytes < FEW_GROUPS_BYTES || stream.slowToSize()) {
            return new Glance(stream, bytes < FEW_GROUPS_BYTES, true);
        }
        Long byFirstNode;
        boolean timeTells = !info.has(ServerFacts.SIZES_GROUPS_QUICKLY);
        int timings = 0;
        // The node may be slow only for a moment.
        do {
            byFirstNode = pacer.call(ReadCommand.MEMORY_USAGE, stream.key(), "SAMPLES", 1)
                    .longOrNull();
        } while (timeTells && pacer.lastBusyNanos() > FEW_GROUPS_NANOS && ++timings < TIMINGS);
        return new Glance(stream, timeTells && timings < TIMINGS, byFirstNode == null || 2 * byFirstNode > bytes);
    }

    private KeySize sized(Pacer pacer, ServerInfo info, Glance glance, GroupScript.Summary summary) {
        KeySize size = glance.stream().size();
        LiveStreamSizer sizer = new LiveStreamSizer(MemoryModel.of(info.build(), false));
        Double clients = info.isReplica() ? null : info.number("connected_clients");
        StreamGroups.Sum groups = new StreamGroups.Sum(summary.entries(), clients == null ? null : clients.longValue());
        for (GroupScript.Row row : summary.rows()) {
            boolean worthAWalk =
                    row.pending() >= FEW_PENDING || row.pending() * BYTES_TO_OUTWEIGH_AN_ID > size.weight();
            Long stale =
                    worthAWalk ? pendingIds.walk(pacer, info, glance.stream().key(), row, sizer) : null;
            sizer.endGroup(
                    row.pending(),
                    row.consumers(),
                    row.seen() == null ? null : row.seen().nameBytes());
            groups.add(group(row, row.pending() == 0 ? Long.valueOf(0) : stale, summary.entries(), info));
        }
        if (summary.pending() == null || summary.consumers() == null) {
            groups.countOnly(summary.groups());
        } else {
            groups.extendTo(summary.groups(), summary.pending(), summary.consumers());
        }
        StreamBytes bytes = sizer.finish(
                size.weight(),
                summary.entries(),
                glance.nodesAlike(),
                summary.groups(),
                requireNonNullElse(summary.pending(), 0L),
                requireNonNullElse(summary.consumers(), 0L));
        KeySize known = size.withElements(summary.entries()).withGroups(groups.finish(bytes.groups()));
        return bytes.corrected() ? known.withBytes(bytes.all(), false) : known;
    }

    private static StreamGroup group(GroupScript.Row row, @Nullable Long stale, long entries, ServerInfo info) {
        boolean counted = !info.isReplica() || info.has(ServerFacts.REPLICATES_LAG) || row.consumers() == 0;
        GroupScript.Consumers seen = row.seen();
        return new StreamGroup(
                new Label(row.name()),
                row.pending(),
                stale,
                counted ? row.read() : null,
                // The lag may include entries that have been trimmed away.
                counted && row.lag() != null ? Long.valueOf(Math.max(0, Math.min(entries, row.lag()))) : null,
                row.consumers(),
                seen == null ? null : seen.idle(),
                seen == null || seen.leastIdleMillis() == null ? null : seen.leastIdleMillis() / 1000,
                seen == null || seen.top() == null ? null : new Label(seen.top()));
    }
}
