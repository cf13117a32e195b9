package dev.rkshard.write.split;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.write.compare.MemberPair;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps a copy from pushing a master to its maxmemory, where it would evict keys or refuse the application's writes. */
public record MemoryGuard(Split split, boolean enabled) {
    private static final double USABLE_SHARE = 0.95;
    /** Tables grow in steps, and replicas' buffers take a copy too. */
    private static final double MARGIN = 1.25;

    private static final int MEMBER_OVERHEAD = 100;

    /** Refuses pieces that would not fit, or that could be evicted and are no {@code cache}. */
    void requirePiecesFit(boolean cache) {
        requireRoomForTheRest();
        if (!cache) {
            split.keys.forEach(this::requireNoEviction);
        }
    }

    /** For all that is still to be copied, allowing for the sources' growth since the plan. */
    private void requireRoomForTheRest() {
        Map<KeyName, Double> needs = new HashMap<>();
        for (SplitKey key : split.keys) {
            double members = (double) split.length(key, List.of(key.source()));
            double planned = (double)
                    Math.max(1, requireNonNullElse(key.planned().source().elements(), 0L));
            List<Reply> present = split.ask(key.pieces(), key.lengthCommand());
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
    void requireRoomFor(List<MemberPair> writes, Function<MemberPair, KeyName> target) {
        requireRoom(writes.stream().collect(Collectors.groupingBy(target, Collectors.summingDouble(pair ->
                (double) (pair.member().bytes() + MEMBER_OVERHEAD)))));
    }

    /** A key is evicted whole, and its readers notice. Its pieces would go one by one, and nobody would. */
    private void requireNoEviction(SplitKey key) {
        boolean hasTtl = new Expiries(split, key).ofSource() >= 0;
        Map<Address, KeyName> masters = new LinkedHashMap<>();
        Stream.concat(key.pieces().stream(), Stream.of(key.source()))
                .forEach(name -> masters.putIfAbsent(split.client.ownerOf(name), name));
        masters.forEach((master, name) -> {
            ShardStats.Server server = memoryOf(name).server(null);
            if (server.mayEvict(hasTtl)) {
                throw Failure.refused(master + " has a maxmemory and the policy " + server.evictionPolicy()
                        + ", so it may evict " + key
                        + " or a piece. A key is evicted whole, but pieces would go one by one, and readers would take the rest for all. "
                        + "If the application can load any missing member again, say so with --cache.");
            }
        });
    }

    private ServerInfo memoryOf(KeyName name) {
        KeyClient.Answer answer = split.client.attempt(new Request(name, ReadCommand.INFO, List.of("memory")));
        return ServerInfo.of(answer.from(), answer.reply());
    }

    private void requireRoom(Map<KeyName, Double> needs) {
        Map<Address, List<KeyName>> byMaster = needs.keySet().stream()
                .filter(name -> enabled && needs.getOrDefault(name, 0.0) > 0)
                .collect(Collectors.groupingBy(split.client::ownerOf));
        for (List<KeyName> theirs : byMaster.values()) {
            double bytes = theirs.stream().mapToDouble(needs::get).sum();
            requireRoom(theirs.get(0), MARGIN * bytes);
        }
    }

    private void requireRoom(KeyName piece, double bytes) {
        ServerInfo info = memoryOf(piece);
        Address master = split.client.ownerOf(piece);
        Double used = info.number("used_memory");
        Double max = info.number("maxmemory");
        if (used == null || max == null) {
            throw Failure.refused(master + " does not say how much memory it has left (INFO memory). If you know that "
                    + "the pieces fit, add --skip-memory-check.");
        }
        double room = USABLE_SHARE * max - used + requireNonNullElse(info.number("mem_not_counted_for_evict"), 0.0);
        if (max > 0 && bytes > room) {
            throw Failure.refused(master + " needs about " + Units.bytes(bytes) + " more, but has "
                    + Units.bytes(Math.max(0, room)) + " left below " + Units.percent(USABLE_SHARE)
                    + " of its maxmemory, and a copy must not cause evictions. Make room, then run this again.");
        }
    }
}
