package dev.rkshard.model.cost;

import dev.rkshard.model.keys.KeyId;
import java.util.List;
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
}
