package dev.rkshard.model.cost;

/** One entry of a node's ledger. Together they add up to its used_memory. */
public record MemoryPart(Kind part, long bytes) {
    /** What the memory holds. */
    public enum Kind {
        KEYS("keys"),
        /** Of keys and of expiry times, and what MEMORY USAGE leaves out of a collection's. */
        TABLES("key and expiry tables"),
        CLIENTS("client buffers"),
        REPLICATION("replication buffers and backlog"),
        SCRIPTS("the script cache"),
        AOF("the append-only file's buffer"),
        CLUSTER_LINKS("buffers of links to other nodes"),
        /** With the latency statistics that each command has from its first use. */
        STARTUP("start-up and statistics"),
        /** Seen only through a replica, since a scan of the master frees them. */
        EXPIRED("expired keys"),
        WRITTEN("keys written during the scan"),
        UNREAD("keys that were not read"),
        /** The only part that can be below zero. */
        UNEXPLAINED("unexplained");

        private final String words;

        Kind(String words) {
            this.words = words;
        }

        public String words() {
            return words;
        }

        /** Whether it is keys, or comes and goes with them. */
        public boolean isData() {
            return this == KEYS || this == TABLES || this == WRITTEN || this == UNREAD;
        }
    }
}
