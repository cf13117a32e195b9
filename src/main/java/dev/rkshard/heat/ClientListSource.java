package dev.rkshard.heat;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.ClientDirectory;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CLIENT LIST: who is behind the addresses that other sources show. It is asked only of a node with work to explain. */
final class ClientListSource implements TrafficSource {
    /** A client takes the server about 3 microseconds and 350 bytes to describe. */
    private static final int CLIENTS_PER_CALL = 500;
    /** Up to here one plain call is still quick, and finds connections of any age. */
    private static final int CLIENTS_AT_ONCE = 2000;

    private static final int BYTES_PER_CLIENT = 350;
    private static final int MOST_CLIENTS = 10_000;
    /** Bounds our own memory. */
    private static final int MOST_CLIENTS_OF_CLUSTER = 30_000;
    /** With more clients than one call may describe, so many of the newest ids are asked for. */
    private static final int MOST_IDS = 50_000;

    private static final double SECONDS_BETWEEN_LISTS = 2;

    /** A long list serves every window for this long. */
    private static final Duration LONG_LIST_KEPT = Duration.ofSeconds(30);

    private final NodeWindow window;
    private final int mostClients;
    private double nextList;
    private OwnLoad own = OwnLoad.NONE;
    private boolean used;
    private @Nullable String note;

    ClientListSource(NodeWindow window) {
        this.window = window;
        mostClients =
                Math.max(CLIENTS_PER_CALL, Math.min(MOST_CLIENTS, MOST_CLIENTS_OF_CLUSTER / window.setup.nodes()));
        ClientDirectory.Kept kept = window.clients.kept();
        used = kept != null;
        note = kept == null ? null : kept.note();
    }

    @Override
    public Heat.Kind kind() {
        return Heat.Kind.CLIENT_LIST;
    }

    @Override
    public double during(double seconds) {
        if (window.soFar().seconds() < nextList || !window.clients.isOutdated() || !window.hasWorkToExplain()) {
            return seconds;
        }
        ServerInfo info = window.soFar().after();
        long clients = requireNonNullElse(info.number("connected_clients"), (double) MOST_CLIENTS)
                .longValue();
        nextList = Double.POSITIVE_INFINITY;
        if (!window.hasRoomFor(Math.min(clients, CLIENTS_PER_CALL) * BYTES_PER_CLIENT)) {
            note = "left out, since the node has no memory to spare for the reply";
        } else if (clients <= CLIENTS_PER_CALL) {
            list(page(List.of()));
            nextList = used ? window.soFar().seconds() + SECONDS_BETWEEN_LISTS : nextList;
        } else {
            boolean atOnce =
                    clients <= Math.min(CLIENTS_AT_ONCE, mostClients) && window.hasRoomFor(clients * BYTES_PER_CLIENT);
            list(atOnce ? page(List.of()) : byIds(clients));
            if (used) {
                window.clients.keep(LONG_LIST_KEPT, note);
            }
        }
        return seconds;
    }

    private void list(@Nullable List<String> lines) {
        if (lines == null) {
            note = "CLIENT LIST is not available to this user, so clients are known by their hosts";
        } else {
            window.clients.list(lines.stream());
            used = true;
        }
    }

    private @Nullable List<String> byIds(long clients) {
        Long newest = window.connection().call(ReadCommand.CLIENT_ID).longOrNull();
        if (newest == null) {
            return null;
        }
        List<String> lines = new ArrayList<>();
        for (long last = newest;
                last > Math.max(0, newest - MOST_IDS) && lines.size() < Math.min(clients, mostClients);
                last -= CLIENTS_PER_CALL) {
            List<String> page = page(Stream.<Object>concat(
                            Stream.of("ID"),
                            LongStream.rangeClosed(Math.max(1, last - CLIENTS_PER_CALL + 1), last)
                                    .boxed())
                    .toList());
            if (page == null) {
                return null;
            }
            lines.addAll(page);
        }
        if (lines.size() < 0.9 * (double) clients) {
            note = "it lists only the newest " + Units.count(lines.size()) + " of " + Units.count(clients, "connection")
                    + "; the others are known by their hosts";
        }
        return lines;
    }

    private @Nullable List<String> page(List<Object> arguments) {
        Reply reply = window.connection().call(ReadCommand.CLIENT_LIST, arguments.toArray());
        own = own.plus(new OwnLoad(1, 0, reply.isError() ? 0 : reply.asBytes().length));
        return reply.isError() ? null : reply.asText().lines().toList();
    }

    @Override
    public OwnLoad ownLoad() {
        return own;
    }

    @Override
    public void addTo(NodeTraffic node) {
        if (used) {
            node.used(kind(), note);
        } else if (note != null) {
            node.unused(kind(), note);
        }
    }
}
