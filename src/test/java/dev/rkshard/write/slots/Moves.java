package dev.rkshard.write.slots;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A plan of chosen slots from the first master to the second, in the form that the first release saved. */
public final class Moves {
    public final Path file;
    final List<Integer> slots;

    private final String seed;

    public Moves(TestCluster cluster, Path folder, List<Integer> slots) {
        this(cluster.node(0), cluster.node(1), cluster.seed(), folder, slots);
    }

    Moves(Jedis source, Jedis target, String seed, Path folder, List<Integer> slots) {
        this.slots = slots;
        this.seed = seed;
        file = folder.resolve("plan.json");
        try {
            ObjectMapper json = new ObjectMapper();
            ObjectNode plan = (ObjectNode) json.readTree(
                    Path.of("src/test/resources/released/slot-plan-v1.json").toFile());
            plan.put("movedBytes", 0)
                    .put("movedKeys", 0)
                    .putArray("shards")
                    .add(master(json, "from", source, -slots.size()))
                    .add(master(json, "to", target, slots.size()));
            plan.putArray("moves")
                    .addAll(slots.stream()
                            .map(slot -> json.createObjectNode()
                                    .put("slot", slot)
                                    .put("from", "from")
                                    .put("to", "to"))
                            .toList());
            json.writeValue(file.toFile(), plan);
        } catch (IOException e) {
            throw new java.io.UncheckedIOException(e);
        }
    }

    private static ObjectNode master(ObjectMapper json, String name, Jedis node, int gain) {
        int before = owned(node).size();
        return json.createObjectNode()
                .put("shard", name)
                .put("nodeId", node.clusterMyId())
                .put("slotsBefore", before)
                .put("slotsAfter", before + gain);
    }

    static SlotSet owned(Jedis node) {
        return ClusterNodes.parse(node.clusterNodes(), "", false).myself().slots();
    }

    /** Hash tags of different slots on the first master. */
    static List<String> tags(TestCluster cluster, int count) {
        return IntStream.range(0, 100_000)
                .mapToObj(i -> "{t" + i + "}")
                .filter(tag -> cluster.indexOf(tag) == 0)
                .limit(count)
                .toList();
    }

    static Moves ofTags(TestCluster cluster, Path folder, List<String> tags) {
        return new Moves(
                cluster,
                folder,
                tags.stream().map(JedisClusterCRC16::getSlot).distinct().toList());
    }

    Path journal() {
        return Path.of(file + ".journal");
    }

    List<String> words(Object... options) {
        return Run.words("apply", file, "--cluster", seed, "--yes", options);
    }

    /** Its stderr comes without line wrapping. */
    Run apply(Object... options) {
        Run run = Run.of(words(options));
        return new Run(run.exit(), run.out(), run.err().replaceAll("\\s+", " "));
    }

    void assertDone(Jedis source, Jedis target) {
        assertThat(slots).allMatch(owned(target)::contains).noneMatch(owned(source)::contains);
        assertThat(source.clusterNodes() + target.clusterNodes()).doesNotContain("[");
    }

    void assertUntouched(Jedis source, Jedis target) {
        assertThat(slots).allMatch(owned(source)::contains);
        assertThat(source.clusterNodes() + target.clusterNodes()).doesNotContain("[");
    }

    /** As a run would have that was then killed. */
    void openAsKilled(Jedis source, Jedis target, int slot) {
        Uncheck.run(() -> Files.writeString(journal(), ""));
        open(source, target, slot);
    }

    static void open(Jedis source, Jedis target, int slot) {
        target.clusterSetSlotImporting(slot, source.clusterMyId());
        source.clusterSetSlotMigrating(slot, target.clusterMyId());
    }

    static void migrate(TestCluster cluster, String key) {
        cluster.node(0).migrate("127.0.0.1", cluster.server(1).address().port(), key, 0, 10_000);
    }

    static long calls(Jedis node, String command) {
        Matcher calls = Pattern.compile("cmdstat_" + Pattern.quote(command) + ":calls=(\\d+)")
                .matcher(node.info("commandstats"));
        return calls.find() ? Long.parseLong(calls.group(1)) : 0;
    }

    /** So that a test of MIGRATE is one on any server. */
    static void denyAtomicMigration(Jedis node) {
        node.commandList().stream()
                .filter(name -> name.matches("cluster.(migrateslots|migration)"))
                .forEach(name -> node.aclSetUser("default", "-" + name));
    }
}
