package dev.rkshard.model.cost;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.traffic.Client;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Who is charged for the CPU, costliest first. Null is "not measured". */
public record Costs(@Nullable List<Cost> calls, @Nullable List<ClientStats> clients) {
    public static final Costs NOT_MEASURED = new Costs(null, null);

    public List<Cost> on(String node) {
        return calls == null
                ? List.of()
                : calls.stream().filter(cost -> cost.node().equals(node)).toList();
    }

    /** On the master and the replicas. */
    public List<Cost> of(KeyId key) {
        return calls == null
                ? List.of()
                : calls.stream()
                        .filter(cost -> cost.db() == key.db() && key.key().equals(cost.key()))
                        .toList();
    }

    /** With these buffers, where they are more than was known. */
    public Costs with(List<ClientBuffers> buffers) {
        Map<Client, ClientStats> all = new LinkedHashMap<>();
        requireNonNullElse(clients, List.<ClientStats>of()).forEach(stats -> all.put(stats.client(), stats));
        buffers.stream()
                .collect(Collectors.toMap(ClientBuffers::client, one -> one, ClientBuffers::plus, LinkedHashMap::new))
                .forEach((client, held) -> all.merge(
                        client,
                        new ClientStats(client, held.connections(), null, null, null, held.bytes()),
                        (known, unused) -> new ClientStats(
                                client,
                                known.connections(),
                                known.connectsPerSec(),
                                known.opsPerSec(),
                                known.cpuPercent(),
                                Math.max(held.bytes(), requireNonNullElse(known.bufferBytes(), 0L)))));
        return buffers.isEmpty() ? this : new Costs(calls, List.copyOf(all.values()));
    }
}
