package dev.rkshard.heat;

import static dev.rkshard.redis.ClientList.BYTES_PER_CLIENT;
import static dev.rkshard.redis.ClientList.CLIENTS_AT_ONCE;
import static dev.rkshard.redis.ClientList.CLIENTS_PER_CALL;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.heat.source.ClientDirectory;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.redis.ClientList;
import dev.rkshard.redis.ServerInfo;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CLIENT LIST: who is behind the addresses that other sources show. It is asked only of a node with work to explain. */
final class ClientListSource implements TrafficSource {
    private static final int MOST_CLIENTS = 10_000;
    /** Bounds our own memory. */
    private static final int MOST_CLIENTS_OF_CLUSTER = 30_000;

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
        ClientList list = new ClientList(window.connection());
        if (!window.hasRoomFor(Math.min(clients, CLIENTS_PER_CALL) * BYTES_PER_CLIENT)) {
            note = "left out, since the node has no memory to spare for the reply";
        } else if (clients <= CLIENTS_PER_CALL) {
            take(list.all());
            nextList = used ? window.soFar().seconds() + SECONDS_BETWEEN_LISTS : nextList;
        } else {
            boolean atOnce =
                    clients <= Math.min(CLIENTS_AT_ONCE, mostClients) && window.hasRoomFor(clients * BYTES_PER_CLIENT);
            take(atOnce ? list.all() : list.newest(Math.min(clients, mostClients)));
            if (used && !atOnce && list.listed() < 0.9 * (double) clients) {
                note = "it lists only the newest " + Units.count(list.listed()) + " of "
                        + Units.count(clients, "connection") + "; the others are known by their hosts";
            }
            if (used) {
                window.clients.keep(LONG_LIST_KEPT, note);
            }
        }
        own = own.plus(new OwnLoad(list.calls(), 0, list.replyBytes()));
        return seconds;
    }

    private void take(@Nullable Stream<ClientList.Entry> entries) {
        if (entries == null) {
            note = "CLIENT LIST is not available to this user, so clients are known by their hosts";
        } else {
            window.clients.list(entries);
            used = true;
        }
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
