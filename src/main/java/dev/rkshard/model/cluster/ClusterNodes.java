package dev.rkshard.model.cluster;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The text of CLUSTER NODES, or of a nodes.conf. */
public record ClusterNodes(List<Line> lines) {
    /**
     * One node. Open migrations show only on the line of the node that was asked.
     *
     * @param masterId whom it replicates, or "-"
     * @param epoch of two claims to a slot, that with the higher one wins
     * @param partners by open slot, the id of the node at its other end
     */
    public record Line(
            Topology.Node node,
            Set<String> flags,
            String masterId,
            long epoch,
            SlotSet slots,
            SlotSet migrating,
            SlotSet importing,
            Map<Integer, String> partners) {
        public boolean isMaster() {
            return flags.contains("master");
        }
    }

    private static final int FIRST_SLOT_FIELD = 8;
    /** Each slot can be listed as owned and as migrating. */
    private static final int MOST_FIELDS = FIRST_SLOT_FIELD + 2 * Slots.COUNT;

    /**
     * Reads the text, in which an empty host stands for {@code askedHost}.
     *
     * @param useHostnames prefer announced host names to IPs, as TLS certificates need
     */
    public static ClusterNodes parse(String text, String askedHost, boolean useHostnames) {
        List<Line> nodes = new ArrayList<>();
        Iterator<String> rows = text.lines().iterator();
        for (int i = 0; rows.hasNext(); i++) {
            String row = rows.next().strip();
            if (row.isEmpty() || row.startsWith("vars ")) {
                continue;
            }
            try {
                nodes.add(parseLine(row.split("\\s+", MOST_FIELDS), askedHost, useHostnames));
            } catch (IllegalArgumentException | IndexOutOfBoundsException | Failure e) {
                throw new Failure(ExitCode.USAGE, "Line " + (i + 1) + " is not a line of CLUSTER NODES.", e);
            }
        }
        return new ClusterNodes(nodes);
    }

    private static Line parseLine(String[] fields, String askedHost, boolean useHostnames) {
        List<String> slotFields = Arrays.asList(fields).subList(FIRST_SLOT_FIELD, fields.length);
        String[] endpoint = fields[1].split(",", -1);
        String hostAndPort = endpoint[0].split("@", -1)[0];
        int colon = hostAndPort.lastIndexOf(':');
        String host = useHostnames && endpoint.length > 1 && !endpoint[1].isEmpty()
                ? endpoint[1]
                : hostAndPort.substring(0, colon);
        Address address = new Address(
                host.isEmpty() ? askedHost : Printable.of(host), Integer.parseInt(hostAndPort.substring(colon + 1)));
        Set<String> flags = Set.copyOf(Arrays.asList(fields[2].split(",", -1)));
        Topology.Node node =
                new Topology.Node(Printable.of(fields[0]), address, flags.contains("fail") || flags.contains("noaddr"));
        List<String> owned = new ArrayList<>();
        Map<Integer, String> partners = new HashMap<>();
        for (String field : slotFields) {
            if (field.startsWith("[")) {
                String[] parts = field.split("[\\[\\]]|-[<>]-", -1);
                partners.putIfAbsent(Integer.valueOf(parts[1]), Printable.of(parts[2]));
            } else {
                owned.add(field);
            }
        }
        long epoch = Long.parseUnsignedLong(fields[6]);
        SlotSet slots = SlotSet.parse(String.join(",", owned));
        return new Line(
                node, flags, fields[3], epoch, slots, marked(slotFields, "->-"), marked(slotFields, "-<-"), partners);
    }

    private static SlotSet marked(List<String> fields, String arrow) {
        return SlotSet.parse(fields.stream()
                .filter(field -> field.contains(arrow))
                .map(field -> field.substring(1, field.indexOf(arrow)))
                .collect(Collectors.joining(",")));
    }

    public @Nullable Line myself() {
        return lines.stream()
                .filter(line -> line.flags().contains("myself"))
                .findFirst()
                .orElse(null);
    }

    /** Leaves out failed masters without slots: they are what a failover leaves behind. */
    public Topology topology() {
        Comparator<Topology.Shard> byLowestSlot = Comparator.comparingInt(
                shard -> shard.slots().isEmpty() ? Slots.COUNT : shard.slots().first());
        List<Topology.Shard> shards = lines.stream()
                .filter(line -> line.isMaster() && !line.flags().contains("handshake"))
                .filter(line -> !line.slots().isEmpty() || !line.node().failed())
                .map(line -> new Topology.Shard(line.node(), replicasOf(line), line.slots()))
                .sorted(byLowestSlot.thenComparing(Topology.Shard::name))
                .toList();
        return new Topology(true, shards);
    }

    private List<Topology.Node> replicasOf(Line master) {
        return lines.stream()
                .filter(line -> line.masterId().equals(master.node().id()))
                .map(Line::node)
                .sorted(Comparator.comparing(Topology.Node::id))
                .toList();
    }
}
