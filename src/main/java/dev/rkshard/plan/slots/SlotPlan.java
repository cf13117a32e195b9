package dev.rkshard.plan.slots;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.SlotCpu;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Slot moves, in the order in which to make them.
 *
 * @param id a checksum of what is carried out; null in a plan of the first release
 * @param meanMaxMemory not null if bytes are evened out by share of maxmemory; {@code bytes} then has each master's as they
 *     would be on a master of this size
 * @param load what is evened out besides bytes, or instead: CPU or requests; null if neither, and in the first release
 * @param reached whether the heaviest master ends within the tolerance of the best possible, in all that is evened out
 * @param unfixable the slots that keep the cluster uneven whatever moves
 * @param unfixableMasters those that CPU which belongs to no slot keeps above the others; null where CPU is not evened out
 */
public record SlotPlan(
        int schemaVersion,
        String kind,
        @Nullable String id,
        Instant scannedAt,
        Balance by,
        @Nullable Balance load,
        boolean reached,
        long movedBytes,
        long movedKeys,
        long maxKeyBytes,
        @Nullable Long meanMaxMemory,
        List<String> notes,
        List<Outcome.Master> shards,
        Outcome.Change bytes,
        Outcome.@Nullable Change requests,
        Outcome.@Nullable Change cpu,
        List<Unfixable> unfixable,
        @Nullable List<SlotCpu.Unslotted> unfixableMasters,
        List<Move> moves) {
    public static final int VERSION = 1;
    public static final String KIND = "slots";

    /** No move is made that fills its target past this part of its maxmemory. */
    public static final double FULLEST = 0.95;

    /** One slot changing masters. */
    public record Move(
            int slot,
            String from,
            String to,
            long bytes,
            long keys,
            long largestKeyBytes,
            @Nullable Double opsPerSec,
            @Nullable Double cpuPercent) {}

    /** Why moving a slot is no remedy. */
    public enum Reason {
        /** It holds more than an even master would. */
        TOO_HEAVY,
        /** It takes more requests than an even master would. */
        TOO_BUSY,
        /** It takes more CPU than an even master would. */
        TOO_COSTLY,
        /** Migrating its largest key would stall both masters. */
        KEY_TOO_LARGE
    }

    /**
     * A slot that needs another remedy.
     *
     * @param key the key to blame, if one is
     * @param tag else the tag to blame, if one is
     */
    public record Unfixable(
            int slot,
            String shard,
            Reason reason,
            long bytes,
            long largestKeyBytes,
            @Nullable Double opsPerSec,
            @Nullable Double cpuPercent,
            @Nullable KeyName key,
            @Nullable KeyName tag) {}

    public static List<Integer> slotsOf(List<Move> moves) {
        return moves.stream().map(Move::slot).toList();
    }

    public Outcome.Master master(String name) {
        return shards.stream()
                .filter(master -> master.shard().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static String idOf(long maxKeyBytes, List<Outcome.Master> shards, List<Move> moves) {
        CRC32 sum = new CRC32();
        Consumer<String> add = line -> sum.update((line + "\n").getBytes(UTF_8));
        add.accept(String.valueOf(maxKeyBytes));
        shards.forEach(master -> add.accept(master.shard() + " " + master.nodeId()));
        for (Move move : moves) {
            add.accept(move.slot + " " + move.from + " " + move.to + " " + move.bytes + " " + move.keys);
        }
        return HexFormat.of().toHexDigits((int) sum.getValue());
    }

    /** Whether the moves still match the checksum, and add up to the plan's own totals. */
    public boolean isAsPlanned() {
        Set<String> names = shards.stream().map(Outcome.Master::shard).collect(Collectors.toSet());
        return (id == null || id.equals(idOf(maxKeyBytes, shards, moves)))
                && names.size() == shards.size()
                && Set.copyOf(slotsOf(moves)).size() == moves.size()
                && moves.stream()
                        .allMatch(move -> move.slot >= 0 && move.slot < Slots.COUNT && !move.from.equals(move.to))
                && moves.stream().allMatch(move -> names.contains(move.from) && names.contains(move.to))
                && moves.stream().mapToLong(Move::bytes).sum() == movedBytes
                && moves.stream().mapToLong(Move::keys).sum() == movedKeys
                && shards.stream().allMatch(this::addsUp);
    }

    private boolean addsUp(Outcome.Master master) {
        List<Move> in =
                moves.stream().filter(move -> move.to.equals(master.shard())).toList();
        List<Move> out =
                moves.stream().filter(move -> move.from.equals(master.shard())).toList();
        return (out.isEmpty() || out.size() < master.slotsBefore())
                && master.slotsAfter() - master.slotsBefore() == in.size() - out.size()
                && master.bytesAfter() - master.bytesBefore()
                        == in.stream().mapToLong(Move::bytes).sum()
                                - out.stream().mapToLong(Move::bytes).sum();
    }

    public Outcome outcome() {
        return new Outcome(shards, bytes, requests, cpu);
    }
}
