package dev.rkshard.model.cost;

import java.util.Locale;

/** One entry of a node's ledger. Together they add up to its main thread's CPU. */
public record CpuPart(Kind part, double percent) {
    /** What the time went to. */
    public enum Kind {
        /** Inside commands, with a script's or transaction's calls counted once. */
        COMMANDS,
        /** Reading requests and writing replies. */
        NETWORK,
        /** Accepting and closing them. */
        CONNECTIONS,
        /** The network time of calls that were refused or redirected. */
        REJECTED,
        EXPIRY,
        EVICTION,
        FORKS,
        /** Messages to and from other nodes, among them every PUBLISH. */
        CLUSTER_BUS,
        /** On a replica, applying its master's writes. */
        REPLICATION,
        /** What rkshard itself took. */
        SAMPLING,
        UNEXPLAINED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
