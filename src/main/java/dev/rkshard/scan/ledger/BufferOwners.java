package dev.rkshard.scan.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.ClientBuffers;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.redis.ClientList;
import dev.rkshard.redis.Connector;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ServerInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the clients for which a node holds much. */
final class BufferOwners {
    private static final int LISTED = 5;
    private static final int MOST_CLIENTS = 10_000;

    private BufferOwners() {}

    /** The largest first. Null if this user may not ask. */
    static @Nullable List<ClientBuffers> list(NodeConnection connection, ServerInfo info) {
        double clients = requireNonNullElse(info.number("connected_clients"), (double) MOST_CLIENTS);
        ClientList list = new ClientList(connection);
        Stream<ClientList.Entry> entries =
                clients <= (info.isFull() ? ClientList.CLIENTS_PER_CALL : ClientList.CLIENTS_AT_ONCE)
                        ? list.all()
                        : list.newest((long) Math.min(clients, MOST_CLIENTS));
        if (entries == null) {
            return null;
        }
        Map<Client, ClientBuffers> groups = entries.filter(BufferOwners::isApplication)
                .map(BufferOwners::buffers)
                .collect(Collectors.toMap(ClientBuffers::client, one -> one, ClientBuffers::plus));
        // Each instance of a service may have a name and a host of its own.
        Map<Client, List<ClientBuffers>> services =
                groups.values().stream().collect(Collectors.groupingBy(group -> service(group.client())));
        return services.entrySet().stream()
                .flatMap(service -> together(service.getKey(), service.getValue()))
                .sorted(Comparator.comparingLong(group -> -group.bytes()))
                .limit(LISTED)
                .toList();
    }

    private static Client service(Client client) {
        return client.name() == null
                ? client
                : new Client(Client.stem(client.name()), client.user(), client.library(), null);
    }

    /** One instance that holds most is named itself. */
    private static Stream<ClientBuffers> together(Client service, List<ClientBuffers> instances) {
        ClientBuffers all = instances.stream().reduce(ClientBuffers::plus).orElseThrow();
        return instances.stream().anyMatch(one -> 2 * one.bytes() > all.bytes())
                ? instances.stream()
                : Stream.of(new ClientBuffers(
                        service, all.connections(), all.bytes(), all.largestId(), all.largestBytes(), all.holds()));
    }

    /** A replica's buffer is part of replication. A monitor has a replica's flag on some versions, and its own. */
    private static boolean isApplication(ClientList.Entry entry) {
        return !entry.text("name").equals(Connector.CLIENT_NAME)
                && !entry.text("flags").matches("[^O]*[SM][^O]*");
    }

    private static ClientBuffers buffers(ClientList.Entry entry) {
        long bytes = Math.max(entry.number("tot-mem"), entry.number("omem") + entry.number("qbuf"));
        return new ClientBuffers(entry.client(), 1, bytes, entry.number("id"), bytes, content(entry, bytes));
    }

    private static ClientBuffers.Content content(ClientList.Entry entry, long bytes) {
        String flags = entry.text("flags");
        if (bytes <= ClientBuffers.ORDINARY_BYTES) {
            return ClientBuffers.Content.LITTLE;
        }
        if (2 * entry.number("omem") >= bytes) {
            return flags.contains("O")
                    ? ClientBuffers.Content.MONITOR
                    : flags.contains("P") ? ClientBuffers.Content.MESSAGES : ClientBuffers.Content.REPLIES;
        }
        return flags.contains("x") ? ClientBuffers.Content.TRANSACTION : ClientBuffers.Content.REQUESTS;
    }
}
