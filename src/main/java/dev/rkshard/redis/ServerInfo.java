package dev.rkshard.redis;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.ShardStats;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of an INFO reply. It has none where INFO is denied. */
public record ServerInfo(Map<String, String> fields) {
    private static final String MODULE = "module:";
    private static final String THREADED_READS = "io_threaded_reads_processed";
    private static final Pattern REPLICA = Pattern.compile("ip=([^,]+),port=(\\d{1,5}),.*");

    public static ServerInfo read(NodeConnection connection, String section) {
        return of(connection, connection.call(ReadCommand.INFO, section));
    }

    /** The usual sections. Dragonfly and Kvrocks answer {@code INFO default} with nothing. */
    public static ServerInfo read(NodeConnection connection) {
        return of(connection, connection.call(ReadCommand.INFO));
    }

    /** With the statistics of commands, where the server has them. */
    public static ServerInfo readAll(NodeConnection connection) {
        ServerInfo all = read(connection, "all");
        return all.fields.isEmpty() ? read(connection) : all;
    }

    public static ServerInfo of(NodeConnection connection, Reply reply) {
        if (reply.isUnavailable() || reply.isError("NOAUTH")) {
            throw NodeFailure.refusal(connection.address(), ReadCommand.INFO, reply);
        }
        Map<String, String> fields = new HashMap<>();
        if (!reply.isError() && !reply.isNil()) {
            reply.asText()
                    .lines()
                    .map(line -> line.split(":", 2))
                    .filter(pair -> pair.length == 2)
                    .forEach(pair -> fields.put(Printable.of(fieldName(pair)), Printable.of(pair[1])));
        }
        return new ServerInfo(fields);
    }

    /** Every module's line has the same name, and a module's commands keep their own spelling, as in cmdstat_VCARD. */
    private static String fieldName(String[] pair) {
        return pair[0].equals("module")
                ? MODULE + pair[1].replaceFirst("^name=([^,]*).*", "$1")
                : pair[0].toLowerCase(Locale.ROOT);
    }

    /** The names of the loaded modules. */
    public List<String> modules() {
        return namesAfter(MODULE);
    }

    /** What follows the prefix in each field's name that has it. */
    public List<String> namesAfter(String prefix) {
        return fields.keySet().stream()
                .filter(field -> field.startsWith(prefix))
                .map(field -> field.substring(prefix.length()))
                .sorted()
                .toList();
    }

    public String text(String field) {
        return fields.getOrDefault(field, "");
    }

    public @Nullable Double number(String field) {
        return toNumber(text(field));
    }

    /** One figure of a field such as {@code cmdstat_get:calls=3,usec=9}; 0 if it is not there. */
    public double part(String field, String name) {
        return Arrays.stream(text(field).split(",", -1))
                .filter(part -> part.startsWith(name + "="))
                .mapToDouble(part -> requireNonNullElse(toNumber(part.substring(name.length() + 1)), 0.0))
                .sum();
    }

    private static @Nullable Double toNumber(String text) {
        try {
            return text.isEmpty() ? null : Double.valueOf(text);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Names the server process; empty if unknown. */
    public String runId() {
        return text("run_id");
    }

    public boolean isReplica() {
        return text("role").equals("slave") || text("role").equals("replica");
    }

    /** The replicas that are attached to this node, at the addresses that they announce, the furthest behind last. */
    public List<Address> replicas() {
        return namesAfter("slave").stream()
                .sorted(Comparator.comparingDouble(number -> -part("slave" + number, "offset")))
                .map(number -> REPLICA.matcher(text("slave" + number)))
                .filter(Matcher::matches)
                .map(line -> new Address(line.group(1), Integer.parseInt(line.group(2))))
                .toList();
    }

    /** Under maxmemory. Infinite without one, and on a replica, which leaves eviction to its master. */
    public double freeMemory() {
        Double max = number("maxmemory");
        Double used = number("used_memory");
        return max == null || max == 0 || used == null || isReplica()
                ? Double.POSITIVE_INFINITY
                : max - used + requireNonNullElse(number("mem_not_counted_for_evict"), 0.0);
    }

    /**
     * Whether even small things cost it keys: a reply beyond a connection's fixed buffer, or the latency histogram of
     * 24 KiB that it makes when it first runs a command.
     */
    public boolean isFull() {
        return freeMemory() < 4 * Units.MIB;
    }

    /** Cuts a size that the node has no room for, as a sample that met a giant element can give. */
    public KeySize fit(KeySize size) {
        Double used = number("used_memory");
        if (used == null || used <= 0) {
            return size;
        }
        double notKeys = requireNonNullElse(number("used_memory_startup"), 0.0)
                + requireNonNullElse(number("mem_clients_normal"), 0.0);
        // Both figures can be stale, so an exact size gives way only to the whole.
        long room = Math.round(used - Math.min(used / 2, notKeys));
        return size.weight() > (size.exact() ? used : room) ? size.withBytes(room, false) : size;
    }

    public boolean hasLfuPolicy() {
        return text("maxmemory_policy").endsWith("-lfu");
    }

    /** The databases that have keys. */
    public List<Integer> databases() {
        return fields.keySet().stream()
                .filter(field -> field.matches("db\\d{1,9}"))
                .map(field -> Integer.parseInt(field.substring(2)))
                .sorted()
                .toList();
    }

    /** The keys of all databases. */
    public long keys() {
        return databases().stream()
                .mapToLong(db -> (long) part("db" + db, "keys"))
                .sum();
    }

    /** About what the reply took on the wire. */
    public long bytes() {
        return fields.entrySet().stream()
                .mapToLong(field -> field.getKey().length() + field.getValue().length() + ":\r\n".length())
                .sum();
    }

    /** The seconds that the main thread has worked since an earlier reply, or null where INFO cannot tell. */
    public @Nullable Double cpuSecondsSince(ServerInfo earlier) {
        // Valkey's main thread waits for its I/O threads by spinning, which its CPU time counts as work.
        boolean spun = fields.containsKey("valkey_version")
                && (text("io_threads_active").equals("1")
                        || earlier.text("io_threads_active").equals("1")
                        || !text(THREADED_READS).equals(earlier.text(THREADED_READS)));
        Double from = spun ? earlier.number("used_active_time_main_thread") : earlier.cpuSeconds();
        Double to = spun ? number("used_active_time_main_thread") : cpuSeconds();
        // A server that has answered has worked, so zero is a placeholder.
        return from == null || to == null || to == 0 || to < from ? null : to - from;
    }

    private @Nullable Double cpuSeconds() {
        boolean noMainThread = fields.containsKey("dragonfly_version")
                || fields.containsKey("kvrocks_version")
                || requireNonNullElse(number("server_threads"), 1.0) > 1;
        String suffix = fields.containsKey("used_cpu_sys_main_thread") ? "_main_thread" : "";
        Double system = number("used_cpu_sys" + suffix);
        Double user = number("used_cpu_user" + suffix);
        return noMainThread || system == null || user == null ? null : system + user;
    }

    /** Valkey also reports a Redis version, which is not its own. */
    public @Nullable ServerBuild build() {
        boolean valkey = fields.containsKey("valkey_version");
        String version = text(valkey ? "valkey_version" : "redis_version");
        return version.isEmpty()
                ? null
                : new ServerBuild(
                        valkey ? "valkey" : "redis",
                        version,
                        !text("mem_allocator").equals("libc"));
    }

    public boolean has(ServerFacts fact) {
        return fact.holdsFor(build());
    }

    public ShardStats.Server server(@Nullable String nodeId) {
        Double used = number("used_memory");
        Double max = number("maxmemory");
        return new ShardStats.Server(
                nodeId,
                build(),
                used == null ? null : used.longValue(),
                max == null || max == 0 ? null : max.longValue(),
                fields.get("maxmemory_policy"));
    }
}
