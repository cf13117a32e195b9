package dev.rkshard.heat.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.Label;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.redis.ClientList;
import dev.rkshard.redis.Connector;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who is behind each address that talks to one node: from CLIENT LIST, and from what clients say of themselves. */
public final class ClientDirectory {
    private static final int MOST_STRANGERS = 4096;
    /** Past this many kinds, clients are no longer told apart by host, and then by nothing. */
    private static final int MOST_KINDS = 128;

    private static final Client UNKNOWN = new Client(null, null, null, null);
    private static final Label OWN_NAME = Label.of(Connector.CLIENT_NAME);
    /** What a client sends before its work. */
    private static final Set<String> GREETINGS = Set.of("hello", "auth", "select", "readonly");

    private static final class Tally {
        long open;
        long fresh;
        long bufferBytes;
        final Set<String> lastCommands = new HashSet<>();
    }

    private final Map<String, Client> byAddress = new HashMap<>();
    /** Addresses that are not in the list. */
    private final Map<String, Client> strangers = new HashMap<>();
    /** Those of them that have gone on from greeting to work, and so were counted. */
    private final Set<String> working = new HashSet<>();

    private final Map<Client, Tally> kinds = new HashMap<>();
    private boolean listed;
    private boolean metStranger;
    private @Nullable Kept kept;

    /**
     * A list that was costly to get, and serves later windows too.
     *
     * @param until by {@link System#nanoTime}
     * @param note what limits it
     */
    public record Kept(long until, @Nullable String note) {}

    public void keep(Duration time, @Nullable String note) {
        kept = new Kept(System.nanoTime() + time.toNanos(), note);
    }

    public @Nullable Kept kept() {
        return kept;
    }

    /** The directory of the next window: empty, or with a kept list but nothing of what its clients did in this one. */
    public ClientDirectory next() {
        ClientDirectory next = new ClientDirectory();
        if (kept != null && System.nanoTime() - kept.until < 0) {
            next.kept = kept;
            next.listed = true;
            next.byAddress.putAll(byAddress);
            next.strangers.putAll(strangers);
            next.working.addAll(working);
            kinds.forEach((client, tally) -> {
                Tally carried = new Tally();
                carried.open = tally.open;
                carried.bufferBytes = tally.bufferBytes;
                next.kinds.put(client, carried);
            });
        }
        return next;
    }

    /** Replaces what an earlier list said. */
    public void list(Stream<ClientList.Entry> entries) {
        listed = true;
        metStranger = false;
        byAddress.clear();
        kinds.values().forEach(tally -> {
            tally.open = 0;
            tally.bufferBytes = 0;
        });
        entries.forEach(entry -> {
            Client client = kind(entry.client());
            byAddress.put(entry.text("addr"), client);
            Tally tally = requireNonNull(kinds.get(client));
            tally.open++;
            tally.fresh += entry.text("age").equals("0") ? 1 : 0;
            tally.bufferBytes += entry.number("tot-mem");
            if (entry.text("idle").matches("[01]") && tally.lastCommands.size() < MOST_KINDS) {
                tally.lastCommands.add(entry.text("cmd"));
            }
        });
    }

    /** Who sent this line of MONITOR; null if rkshard did. */
    public @Nullable Client sender(String address, String command, List<byte[]> arguments) {
        Map<String, Client> known = byAddress.containsKey(address) ? byAddress : strangers;
        if (strangers.size() >= MOST_STRANGERS) {
            strangers.clear();
            working.clear();
        }
        Client client =
                known.computeIfAbsent(address, unused -> kind(new Client(null, null, null, Client.hostOf(address))));
        if (command.startsWith("client|") || GREETINGS.contains(command)) {
            client = kind(greeted(client, command, arguments));
            known.put(address, client);
        } else if (!byAddress.containsKey(address) && working.add(address)) {
            metStranger = true;
            requireNonNull(kinds.get(client)).fresh++;
        }
        return OWN_NAME.equals(client.name()) ? null : client;
    }

    /** Who sent an entry of the SLOWLOG. */
    public Client sender(String address, String name) {
        Client client = byAddress.get(address);
        return client != null ? client : kind(new Client(Client.labelOf(name), null, null, Client.hostOf(address)));
    }

    private static Client greeted(Client client, String command, List<byte[]> arguments) {
        if (arguments.size() < 3) {
            return client;
        }
        Label last = Client.labelOf(new String(arguments.get(arguments.size() - 1), UTF_8));
        String option = CommandTable.lowerCase(arguments.get(arguments.size() - 2));
        if (option.equals("setname") && (command.equals("client|setname") || command.equals("hello"))) {
            return new Client(last, client.user(), client.library(), client.host());
        }
        return option.equals("lib-name") && command.equals("client|setinfo")
                ? new Client(client.name(), client.user(), last, client.host())
                : client;
    }

    /** The client, or with too many kinds a wider one that includes it. */
    private Client kind(Client client) {
        Client kind = kinds.size() < MOST_KINDS || kinds.containsKey(client)
                ? client
                : new Client(
                        client.name() == null ? null : Client.stem(client.name()),
                        client.user(),
                        client.library(),
                        null);
        if (kinds.size() >= 2 * MOST_KINDS && !kinds.containsKey(kind) && !OWN_NAME.equals(kind.name())) {
            kind = UNKNOWN;
        }
        kinds.computeIfAbsent(kind, unused -> new Tally());
        return kind;
    }

    /** Whether MONITOR has shown an address that the list lacks, and the list is not one to keep. */
    public boolean isOutdated() {
        return kept == null && (!listed || metStranger);
    }

    public List<NodeWork.Connections> connections() {
        return kinds.entrySet().stream()
                .filter(kind -> !OWN_NAME.equals(kind.getKey().name()))
                .map(kind -> {
                    Tally tally = kind.getValue();
                    return new NodeWork.Connections(
                            kind.getKey(),
                            listed ? tally.open : null,
                            tally.fresh,
                            listed ? tally.bufferBytes : null,
                            Set.copyOf(tally.lastCommands));
                })
                .toList();
    }
}
