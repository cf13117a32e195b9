package dev.rkshard.rdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.ClusterNodes;
import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import dev.rkshard.model.Topology;
import dev.rkshard.model.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Reads the output of CLUSTER NODES, or a nodes.conf, as someone saved it. */
public final class NodesFile {
    private static final int LARGEST = 8 * 1024 * 1024;

    private NodesFile() {}

    public static ClusterNodes read(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(LARGEST + 1);
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        }
        if (bytes.length > LARGEST) {
            throw Failure.usage(file + " is over " + Units.bytes(LARGEST) + ", so it is no output of CLUSTER NODES.");
        }
        ClusterNodes nodes;
        try {
            String text = new String(bytes, UTF_8).replace("\uFEFF", "").toLowerCase(Locale.ROOT);
            nodes = ClusterNodes.parse(text, "localhost", false);
        } catch (Failure e) {
            throw new Failure(
                    ExitCode.USAGE, file + ": " + e.getMessage() + " The file must be UTF-8 or ASCII text.", e);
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
