package dev.rkshard.model.cost;

import dev.rkshard.base.Nameless;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one node's memory goes. Null is "not measured".
 *
 * @param memoryParts the largest first
 * @param residentMemory what the operating system has given the process
 */
public record MemoryLedger(
        @Nullable List<MemoryPart> memoryParts,
        @Nullable Long residentMemory,
        @Nullable Details memoryDetails) {

    public static final MemoryLedger NONE = new MemoryLedger(null, null, null);

    /**
     * What tells why a part is large.
     *
     * @param exemptBytes the buffers that do not count towards maxmemory
     * @param fragmentedBytes the unused room in the allocator's pages
     * @param refusedWrites OOM errors since the scan began
     * @param expiringShare of its keys, by number
     * @param backlogBytes of the replication part
     * @param slowestReplica the one that is furthest behind
     * @param scriptEngineBytes what Lua holds beside used_memory
     * @param clientBuffers the largest first; listed only where they are large
     */
    public record Details(
            long exemptBytes,
            @Nullable Long fragmentedBytes,
            @Nullable Long refusedWrites,
            double expiringShare,
            long backlogBytes,
            @Nameless @Nullable String slowestReplica,
            @Nullable Long cachedScripts,
            long scriptEngineBytes,
            @Nullable Long connections,
            @Nullable List<ClientBuffers> clientBuffers) {}
}
