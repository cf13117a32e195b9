package dev.rkshard.scan.ledger;

import static dev.rkshard.model.cost.MemoryPart.Kind.AOF;
import static dev.rkshard.model.cost.MemoryPart.Kind.CLIENTS;
import static dev.rkshard.model.cost.MemoryPart.Kind.CLUSTER_LINKS;
import static dev.rkshard.model.cost.MemoryPart.Kind.EXPIRED;
import static dev.rkshard.model.cost.MemoryPart.Kind.KEYS;
import static dev.rkshard.model.cost.MemoryPart.Kind.REPLICATION;
import static dev.rkshard.model.cost.MemoryPart.Kind.SCRIPTS;
import static dev.rkshard.model.cost.MemoryPart.Kind.STARTUP;
import static dev.rkshard.model.cost.MemoryPart.Kind.TABLES;
import static dev.rkshard.model.cost.MemoryPart.Kind.UNEXPLAINED;
import static dev.rkshard.model.cost.MemoryPart.Kind.UNREAD;
import static dev.rkshard.model.cost.MemoryPart.Kind.WRITTEN;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.memory.Miscount;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cost.ClientBuffers;
import dev.rkshard.model.cost.MemoryLedger;
import dev.rkshard.model.cost.MemoryPart;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.redis.ServerInfo;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Divides a node's used_memory. It needs only INFO, which hosted services allow and which has all that MEMORY STATS has. */
public final class InfoLedger {
    private static final long HISTOGRAM_BYTES = 24 * Units.KIB;

    private final ServerInfo info;

    public InfoLedger(ServerInfo info) {
        this.info = info;
    }

    /** False for a server whose INFO does not divide its memory. */
    public boolean isKnown() {
        return bytes("used_memory") > 0 && info.number("used_memory_overhead") != null;
    }

    /** The keys with their tables, by the node's own figures. */
    public long dataBytes() {
        return bytes("used_memory") - sum(others());
    }

    long clientBytes() {
        return bytes("mem_clients_normal");
    }

    /**
     * The ledger.
     *
     * @param slots how many the node owns
     * @param before the same node when the keys began to be read
     */
    MemoryLedger of(CountedKeys keys, int slots, @Nullable ServerInfo before, @Nullable List<ClientBuffers> clients) {
        Map<MemoryPart.Kind, Long> parts = others();
        long data = dataBytes();
        long stated = bytes("used_memory_overhead")
                - sum(parts)
                + statistics()
                + (info.has(ServerFacts.LUA_IS_OVERHEAD) ? 0 : countedLua());

        boolean slotTables = info.text("cluster_enabled").equals("1") && info.has(ServerFacts.SLOT_TABLES);
        Miscount.Range miscount = keys.miscount().of(info.keys(), expiringKeys(), slotTables ? slots : 0);
        long tables = stated + Math.max(miscount.least(), Math.min(miscount.most(), data - keys.bytes() - stated));
        parts.put(KEYS, Math.max(0, keys.bytes() + Math.min(0, tables)));
        parts.put(TABLES, Math.max(0, tables));
        long rest = bytes("used_memory") - sum(parts);
        if (rest < 0 && info.has(ServerFacts.COUNTS_SHARED_REPLIES) && clientBytes() > Units.MIB) {
            parts.put(CLIENTS, Math.max(0, clientBytes() + rest));
        } else if (rest > 0 && (!keys.all() || keys.hiddenExpired())) {
            parts.put(keys.all() ? EXPIRED : UNREAD, rest);
        } else if (rest > 0 && before != null && new InfoLedger(before).isKnown()) {
            parts.put(WRITTEN, Math.max(0, Math.min(rest, data - new InfoLedger(before).dataBytes())));
        }
        parts.values().removeIf(bytes -> bytes == 0);
        parts.put(UNEXPLAINED, bytes("used_memory") - sum(parts));
        return new MemoryLedger(
                parts.entrySet().stream()
                        .map(part -> new MemoryPart(part.getKey(), part.getValue()))
                        .sorted(Comparator.comparingLong(part -> -part.bytes()))
                        .toList(),
                figure("used_memory_rss"),
                details(before, clients));
    }

    /** All that does not come and go with keys. */
    private Map<MemoryPart.Kind, Long> others() {
        Map<MemoryPart.Kind, Long> parts = new EnumMap<>(MemoryPart.Kind.class);
        parts.put(CLIENTS, clientBytes());
        parts.put(
                REPLICATION,
                bytes(
                        "mem_replication_backlog",
                        "mem_clients_slaves",
                        "mem_replica_full_sync_buffer",
                        "mem_replicas_repl_buffer",
                        "mem_cluster_slot_migration_output_buffer",
                        "mem_cluster_slot_migration_input_buffer",
                        "mem_cluster_slot_import",
                        "mem_cluster_slot_export"));
        parts.put(SCRIPTS, bytes("used_memory_scripts") + countedLua());
        parts.put(AOF, bytes("mem_aof_buffer"));
        parts.put(CLUSTER_LINKS, bytes("mem_cluster_links"));
        parts.put(STARTUP, bytes("used_memory_startup") + statistics());
        return parts;
    }

    private long expiringKeys() {
        return info.databases().stream()
                .mapToLong(db -> (long) info.part("db" + db, "expires"))
                .sum();
    }

    private long statistics() {
        return HISTOGRAM_BYTES * info.namesAfter("latency_percentiles_usec_").size();
    }

    private long lua() {
        return Math.max(bytes("used_memory_vm_total"), bytes("used_memory_lua"));
    }

    private long countedLua() {
        return info.has(ServerFacts.COUNTS_LUA) ? lua() : 0;
    }

    private MemoryLedger.Details details(@Nullable ServerInfo before, @Nullable List<ClientBuffers> clients) {
        Long active = figure("allocator_active");
        return new MemoryLedger.Details(
                bytes("mem_not_counted_for_evict"),
                active == null || active == 0 ? null : Math.max(0, active - bytes("allocator_allocated")),
                before == null
                        ? null
                        : Math.max(0, (long)
                                (info.part("errorstat_oom", "count") - before.part("errorstat_oom", "count"))),
                (double) expiringKeys() / Math.max(1, info.keys()),
                bytes("mem_replication_backlog"),
                info.replicas().stream()
                        .map(Address::toString)
                        .reduce((ahead, behind) -> behind)
                        .orElse(null),
                figure("number_of_cached_scripts"),
                lua() - countedLua(),
                figure("connected_clients"),
                clients);
    }

    private @Nullable Long figure(String field) {
        Double value = info.number(field);
        return value == null ? null : value.longValue();
    }

    private long bytes(String... fields) {
        return Arrays.stream(fields)
                .mapToLong(field -> requireNonNullElse(figure(field), 0L))
                .sum();
    }

    private static long sum(Map<MemoryPart.Kind, Long> parts) {
        return parts.values().stream().mapToLong(Long::longValue).sum();
    }
}
