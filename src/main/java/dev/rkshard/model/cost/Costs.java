package dev.rkshard.model.cost;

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
}
