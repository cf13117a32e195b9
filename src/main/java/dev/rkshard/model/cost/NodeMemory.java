package dev.rkshard.model.cost;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The memory ledger of one master or replica. */
public record NodeMemory(
        @Nameless String shard,
        @Nameless String node,
        @Nullable Long maxMemory,
        MemoryLedger ledger) {

    public boolean isMaster() {
        return shard.equals(node);
    }

    public List<MemoryPart> parts() {
        return requireNonNullElse(ledger.memoryParts(), List.of());
    }

    public MemoryLedger.Details details() {
        return requireNonNullElse(
                ledger.memoryDetails(), new MemoryLedger.Details(0, null, null, 0, 0, null, null, 0, null, null));
    }

    public long used() {
        return bytes(kind -> true);
    }

    public long bytes(MemoryPart.Kind kind) {
        return bytes(kind::equals);
    }

    public long bytes(Predicate<MemoryPart.Kind> kinds) {
        return parts().stream()
                .filter(part -> kinds.test(part.part()))
                .mapToLong(MemoryPart::bytes)
                .sum();
    }

    public List<ClientBuffers> clients() {
        return requireNonNullElse(details().clientBuffers(), List.of());
    }
}
