package dev.rkshard.model.survey;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Nameless;
import dev.rkshard.base.Sentence;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.cost.MemoryLedger;
import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One master, or one RDB file.
 *
 * @param shard the master's {@code host:port}, or the file's name
 * @param slotRanges the slots that it owns
 * @param problem why it is not complete
 * @param replicaMemory the ledgers of those that answered
 */
public record ShardStats(
        @Nameless String shard,
        Status status,
        @Nullable Long keys,
        @Nullable Long bytes,
        Server server,
        Rates rates,
        @Nullable NodeLoad load,
        SlotSet slotRanges,
        Coverage coverage,
        @Sentence @Nullable String problem,
        Accounts accounts,
        MemoryLedger memory,
        @Nullable List<NodeMemory> replicaMemory) {

    /** Before its ledgers are known. */
    public ShardStats(
            String shard,
            Status status,
            @Nullable Long keys,
            @Nullable Long bytes,
            Server server,
            Rates rates,
            @Nullable NodeLoad load,
            SlotSet slotRanges,
            Coverage coverage,
            @Nullable String problem) {
        this(
                shard,
                status,
                keys,
                bytes,
                server,
                rates,
                load,
                slotRanges,
                coverage,
                problem,
                Accounts.NONE,
                MemoryLedger.NONE,
                null);
    }

    /**
     * Where the shard's CPU goes. Null is "not measured".
     *
     * @param cpuParts the master's ledger, the largest part first
     * @param replicas the ledgers of those that were sampled
     */
    public record Accounts(
            @Nullable List<CpuPart> cpuParts, @Nullable List<NodeCpu> replicas) {
        public static final Accounts NONE = new Accounts(null, null);

        public static Accounts of(List<NodeCpu> ledgers) {
            return new Accounts(
                    ledgers.stream()
                            .filter(NodeCpu::isMaster)
                            .map(NodeCpu::cpuParts)
                            .findFirst()
                            .orElse(null),
                    ledgers.isEmpty()
                            ? null
                            : ledgers.stream().filter(node -> !node.isMaster()).toList());
        }

        public List<NodeCpu> ledgers(String shard, @Nullable NodeLoad load) {
            return Stream.concat(
                            load == null || cpuParts == null
                                    ? Stream.empty()
                                    : Stream.of(new NodeCpu(shard, shard, load, cpuParts)),
                            requireNonNullElse(replicas, List.<NodeCpu>of()).stream())
                    .toList();
        }
    }

    /** How much of the shard was read. */
    public enum Status {
        COMPLETE,
        /** By a triage, whose bytes are estimates. */
        SAMPLED,
        PARTIAL,
        UNREACHABLE;

        /** Whether its figures are for all of it. */
        public boolean isCovered() {
            return this == COMPLETE || this == SAMPLED;
        }
    }

    /**
     * What the server says of itself.
     *
     * @param maxMemory null if unknown or unlimited
     */
    public record Server(
            @Nameless @Nullable String nodeId,
            @Nullable ServerBuild build,
            @Nullable Long usedMemory,
            @Nullable Long maxMemory,
            @Nameless @Nullable String evictionPolicy) {
        public static final Server UNKNOWN = new Server(null, null, null, null, null);

        /** Whether it is known to evict such a key when it is full. */
        public boolean mayEvict(boolean keyHasTtl) {
            return maxMemory != null
                    && evictionPolicy != null
                    && (evictionPolicy.startsWith("allkeys") || (keyHasTtl && evictionPolicy.startsWith("volatile")));
        }
    }

    /**
     * How far the counts can be trusted.
     *
     * @param scannedNode the node that was read: the master or a replica
     * @param keysBefore DBSIZE when the scan began
     * @param keysAfter DBSIZE when it ended
     * @param drift keys that SCAN returned minus {@code keysAfter}: above 0 some were deleted or repeated, below 0 added
     * @param unmeasuredKeys counted keys whose size is unknown
     * @param strandedKeys keys held in slots that the node does not own; not counted anywhere else
     * @param expiredKeys keys in a dump that had already expired; not counted anywhere else
     * @param expiredBytes the memory that those keys held
     * @param estimatedBytes the part of the shard's bytes that is scaled up from samples; null for a dump
     * @param uncheckedLengths cold keys that may or may not be over a length limit, and were not asked; null for a dump
     * @param sample null unless the report is a triage
     */
    public record Coverage(
            @Nameless @Nullable String scannedNode,
            @Nullable Long keysBefore,
            @Nullable Long keysAfter,
            @Nullable Long drift,
            long unmeasuredKeys,
            long strandedKeys,
            SlotSet strandedSlots,
            @Nullable Long expiredKeys,
            @Nullable Long expiredBytes,
            @Nullable Long estimatedBytes,
            @Nullable Long uncheckedLengths,
            @Nullable SampleStats sample) {
        public static final Coverage NONE =
                new Coverage(null, null, null, null, 0, 0, SlotSet.NONE, null, null, null, null, null);
    }

    public long weight() {
        return bytes == null ? 0 : bytes;
    }

    /** The bytes of all its keys. What a sample leaves unexplained is most likely keys that it missed. */
    public @Nullable Long likelyBytes() {
        SampleStats sample = coverage.sample();
        if (bytes == null || !status.isCovered()) {
            return null;
        }
        return status == Status.SAMPLED && sample != null
                ? Math.max(0, bytes + requireNonNullElse(sample.unexplainedBytes(), 0L))
                : bytes;
    }

    /** The main thread's use as a fraction, or null. */
    public @Nullable Double cpuShare() {
        return load == null || load.cpuPercent() == null ? null : load.cpuPercent() / 100;
    }

    /** The used part of maxmemory, or null. */
    public @Nullable Double memoryShare() {
        return server.usedMemory() == null || server.maxMemory() == null
                ? null
                : (double) server.usedMemory() / server.maxMemory();
    }

    /** The master's, if it has one, and then the replicas'. */
    public List<NodeCpu> ledgers() {
        return accounts.ledgers(shard, load);
    }

    public ShardStats withTraffic(Rates newRates, @Nullable NodeLoad newLoad, List<NodeCpu> ledgers) {
        Accounts charged = Accounts.of(ledgers);
        Rates withCpu = newRates.withCpu(newLoad == null ? null : newLoad.cpuPercent());
        return new ShardStats(
                shard,
                status,
                keys,
                bytes,
                server,
                withCpu,
                newLoad,
                slotRanges,
                coverage,
                problem,
                charged,
                memory,
                replicaMemory);
    }

    public ShardStats withMemory(List<NodeMemory> ledgers) {
        NodeMemory master =
                ledgers.stream().filter(NodeMemory::isMaster).findFirst().orElse(null);
        return master == null
                ? this
                : new ShardStats(
                        shard,
                        status,
                        keys,
                        bytes,
                        new Server(server.nodeId, server.build, master.used(), server.maxMemory, server.evictionPolicy),
                        rates,
                        load,
                        slotRanges,
                        coverage,
                        problem,
                        accounts,
                        master.ledger(),
                        ledgers.stream().filter(node -> !node.isMaster()).toList());
    }

    /** Null if it has no ledger. */
    public @Nullable NodeMemory masterMemory() {
        return memory.memoryParts() == null ? null : new NodeMemory(shard, shard, server.maxMemory, memory);
    }

    /** The master's, if it has one, and then the replicas'. */
    public List<NodeMemory> memoryLedgers() {
        return Stream.concat(
                        Stream.ofNullable(masterMemory()),
                        requireNonNullElse(replicaMemory, List.<NodeMemory>of()).stream())
                .toList();
    }
}
