package dev.rkshard.scan;

import dev.rkshard.model.KeyType;

/** How a list's or stream's bytes are packed into nodes along its length, under the server's default node sizes. */
final class NodeProfile {
    private static final int STRETCHES = 256;

    private final long length;
    private final int nodeBytes;
    private final int mostPerNode;
    private final long[] elements = new long[STRETCHES];
    private final double[] bytes = new double[STRETCHES];
    private final double[] nodes = new double[STRETCHES];

    NodeProfile(KeyType type, long length) {
        this.length = length;
        this.nodeBytes = type.equals(KeyType.LIST) ? 8192 : 4096;
        this.mostPerNode = type.equals(KeyType.LIST) ? Integer.MAX_VALUE : 100;
    }

    /** The size of a node that holds only such elements. */
    double nodeOf(long elementBytes) {
        return (double) elementBytes * perNode(elementBytes);
    }

    private long perNode(long elementBytes) {
        return Math.max(1, Math.min(mostPerNode, nodeBytes / elementBytes));
    }

    void add(long position, long elementBytes) {
        int stretch = (int) Math.min(STRETCHES - 1, position * STRETCHES / length);
        elements[stretch]++;
        bytes[stretch] += (double) elementBytes;
        nodes[stretch] += 1.0 / perNode(elementBytes);
    }

    /** The mean node of the whole, as a multiple of the mean of the first nodes. Compression and rounding cancel out. */
    double wholeOverFirst(int firstNodes) {
        double allBytes = 0;
        double allNodes = 0;
        double firstBytes = 0;
        for (int stretch = 0; stretch < STRETCHES; stretch++) {
            if (elements[stretch] > 0) {
                double scale = (double) length / STRETCHES / elements[stretch];
                firstBytes += bytes[stretch]
                        * scale
                        * Math.max(0, Math.min(1, (firstNodes - allNodes) / (nodes[stretch] * scale)));
                allBytes += bytes[stretch] * scale;
                allNodes += nodes[stretch] * scale;
            }
        }
        return allNodes <= firstNodes ? 1 : (allBytes / allNodes) / (firstBytes / firstNodes);
    }
}
