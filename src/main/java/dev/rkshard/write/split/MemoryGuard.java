package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.Address;
import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.Units;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a copy from pushing a master to its maxmemory, where it would evict keys or refuse the application's writes. */
final class MemoryGuard {
    private static final double USABLE_SHARE = 0.95;
    /** Tables grow in steps, and replicas' buffers take a copy too. */
    private static final double MARGIN = 1.25;

    private static final int MEMBER_OVERHEAD = 100;

    private final Split split;
    private final boolean enabled;

    MemoryGuard(Split split, boolean enabled) {
        this.split = split;
        this.enabled = enabled;
    }

    /** For all that is still to be copied, allowing for the sources' growth since the plan. */
    void requireRoomForTheRest() {
        Map<KeyName, Double> needs = new HashMap<>();
        for (SplitKey key : split.keys()) {
            ReadCommand length = requireNonNull(ReadCommand.lengthOf(key.type()));
            double members = (double)
                    split.masters().call(Request.on(key.source(), length)).asLong();
            double planned = (double)
                    Math.max(1, requireNonNullElse(key.planned().source().elements(), 0L));
            List<Reply> present = split.askPieces(key, length);
            for (int i = 0; i < present.size(); i++) {
                SplitPlan.Target target = key.planned().targets().get(i);
                double expected = requireNonNullElse(target.elements(), 0L) * members / planned;
                double bytes = requireNonNullElse(target.bytes(), 0L) * members / planned;
                needs.put(target.key(), bytes * Math.max(0, 1 - present.get(i).asLong() / Math.max(1, expected)));
            }
        }
        requireRoom(needs);
    }

    /** For one batch, since the application uses memory too while the copy runs. */
    void requireRoomFor(SplitKey key, List<Look> writes) {
        requireRoom(writes.stream()
                .collect(Collectors.groupingBy(look -> key.piece(look.spot().piece()), Collectors.summingDouble(look ->
                        (double) (look.spot().bytes() + MEMBER_OVERHEAD)))));
    }

    private void requireRoom(Map<KeyName, Double> needs) {
        if (enabled) {
            needs.entrySet().stream()
                    .filter(need -> need.getValue() > 0)
                    .collect(Collectors.groupingBy(need -> split.masters().ownerOf(need.getKey())))
                    .values()
                    .forEach(theirs -> requireRoom(
                            theirs.get(0).getKey(),
                            MARGIN
                                    * theirs.stream()
                                            .mapToDouble(Map.Entry::getValue)
                                            .sum()));
        }
    }

    private void requireRoom(KeyName piece, double bytes) {
        Masters.Answer answer = split.masters().attempt(new Request(piece, ReadCommand.INFO, List.of("memory")));
        Address master = answer.from().address();
        String info = answer.reply().isError() ? "" : answer.reply().asText();
        Long used = field(info, "used_memory");
        Long max = field(info, "maxmemory");
        if (used == null || max == null) {
            throw Failure.refused(master + " does not say how much memory it has left (INFO memory). If you know that "
                    + "the pieces fit, add --skip-memory-check.");
        }
        double room = USABLE_SHARE * max - used + requireNonNullElse(field(info, "mem_not_counted_for_evict"), 0L);
        if (max > 0 && bytes > room) {
            throw Failure.refused(master + " needs about " + Units.bytes(bytes) + " more for its pieces, but has "
                    + Units.bytes(Math.max(0, room)) + " left below " + Units.percent(USABLE_SHARE)
                    + " of its maxmemory, and a copy must not cause evictions. Make room, then run this again.");
        }
    }

    private static @Nullable Long field(String info, String name) {
        Matcher line = Pattern.compile("(?m)^" + name + ":(\\d{1,18})$").matcher(info);
        return line.find() ? Long.valueOf(line.group(1)) : null;
    }
}
