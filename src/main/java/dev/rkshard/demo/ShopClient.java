package dev.rkshard.demo;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.HashMap;
import java.util.Map;

/** The demo shop's client: it pipelines commands to the owner of each key. */
final class ShopClient implements AutoCloseable {
    private static final int PIPELINE = 500;

    private final NodeConnection[] owners = new NodeConnection[Slots.COUNT];
    private final Map<NodeConnection, Integer> repliesDue = new HashMap<>();

    ShopClient(Cluster cluster, String name) {
        for (Topology.Shard shard : cluster.topology().shards()) {
            NodeConnection connection = cluster.open(shard.master().address());
            connection.require(ReadCommand.CLIENT_SETNAME, name);
            repliesDue.put(connection, 0);
            shard.slots().stream().forEach(slot -> owners[slot] = connection);
        }
    }

    /** The first argument is the key. */
    void send(ShopCommand command, Object... arguments) {
        sendNear(arguments[0].toString(), command, arguments);
    }

    /** Sends any command to the owner of the key. */
    void sendNear(String key, ShopCommand command, Object... arguments) {
        NodeConnection owner = owners[KeyName.utf8(key).slot()];
        owner.send(command, arguments);
        if (repliesDue.merge(owner, 1, Integer::sum) >= PIPELINE) {
            sync();
        }
    }

    void flush() {
        repliesDue.keySet().forEach(NodeConnection::flush);
    }

    void sync() {
        flush();
        repliesDue.replaceAll((connection, due) -> {
            for (Reply reply : connection.read(due.intValue())) {
                if (reply.isError()) {
                    throw Failure.access("The demo's server " + connection.address() + " answered: " + reply.error());
                }
            }
            return 0;
        });
    }

    @Override
    public void close() {
        repliesDue.keySet().forEach(NodeConnection::close);
    }
}
