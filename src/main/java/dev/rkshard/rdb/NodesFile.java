package dev.rkshard.rdb;

import dev.rkshard.base.Failure;
import dev.rkshard.files.TextFile;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.cluster.Topology;
import java.nio.file.Path;
import java.util.Locale;

/** Reads the output of CLUSTER NODES, or a nodes.conf, as someone saved it. */
public final class NodesFile {
    private static final int LARGEST = 8 * 1024 * 1024;

    private NodesFile() {}

    public static ClusterNodes read(Path file) {
        String text = TextFile.of(file, "the output of CLUSTER NODES", LARGEST).text();
        ClusterNodes nodes;
        try {
            nodes = ClusterNodes.parse(text.toLowerCase(Locale.ROOT), "localhost", false);
        } catch (Failure e) {
            throw Failure.usage(file + ": " + e.getMessage() + " The file must be UTF-8 or ASCII text.", e);
        }
        Topology topology = nodes.topology();
        int claims = topology.shards().stream()
                .mapToInt(shard -> shard.slots().size())
                .sum();
        if (claims == 0) {
            throw Failure.usage(
                    file + " lists no master with slots. It must be the output of CLUSTER NODES, or a nodes.conf.");
        }
        if (claims > topology.assignedSlots().size()) {
            throw Failure.usage(file + " gives some slots to two masters. It must be the CLUSTER NODES of one node.");
        }
        return nodes;
    }
}
