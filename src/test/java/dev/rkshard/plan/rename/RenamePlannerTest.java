package dev.rkshard.plan.rename;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.plan.MadeUpCluster;
import dev.rkshard.plan.cluster.FreshPacking;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenamePlannerTest {
    private static final long ROOMY = 1 << 20;

    private static Renames renames(String from, String to) {
        return new Renames(List.of(KeyPattern.parse(from)), List.of(to), false);
    }

    private static KeySample sample(String name) {
        KeyName key = KeyName.parse(name);
        return new KeySample(
                key, 0, key.slot(), new KeySize(null, 100L, true, null, null), KeySample.UNKNOWN, KeySample.UNKNOWN);
    }

    private static RenamePlan plan(RenamePlanner planner, Collection<String> keys) {
        MadeUpCluster cluster = new MadeUpCluster(3, 0);
        for (String key : keys) {
            KeySample sample = sample(key);
            cluster.put(sample.slot(), cluster.bytes[sample.slot()] + 100, 0);
            planner.key("m" + cluster.owners[sample.slot()], sample);
        }
        return planner.plan(cluster.survey(), Traffic.NONE);
    }

    private static List<String> keys(int count, IntFunction<String> name) {
        return IntStream.range(0, count).mapToObj(name).toList();
    }

    @Property(tries = 30, seed = "1")
    void findsExactlyTheCollisionsAndBytesThatRenamingEveryKeyGives(@ForAll long seed) {
        Random random = new Random(seed);
        String template = List.of("n:<a>:<b>", "n:<a><b>", "n:{<b>}", "k:<b>:<a>", "n:<a>:<b%7>")
                .get(random.nextInt(5));
        Set<String> keys = new HashSet<>(
                keys(300, i -> (i % 20 == 19 ? "n:" : "k:") + random.nextInt(30) + ":" + random.nextInt(30)));
        Map<String, Integer> claims = new HashMap<>();
        long[] expected = new long[3];
        int[] owners = FreshPacking.equalRanges(3);
        for (String key : keys) {
            String[] parts = key.split(":", -1);
            CRC32 checksum = new CRC32();
            checksum.update(parts[2].getBytes(UTF_8));
            String name = key.startsWith("n:")
                    ? key
                    : template.replace("<a>", parts[1])
                            .replace("<b>", parts[2])
                            .replace("<b%7>", String.valueOf(checksum.getValue() % 7));
            claims.merge(name, 1, Integer::sum);
            expected[owners[KeyName.utf8(name).slot()]] += 100;
        }

        RenamePlan plan = plan(new RenamePlanner(renames("k:<a>:<b>", template), ROOMY), keys);

        assertThat(plan.collisions().names())
                .isEqualTo(claims.values().stream().filter(count -> count > 1).count());
        assertThat(plan.collisions().examples())
                .allMatch(collision -> claims.get(collision.name().toString()) > 1);
        for (int master = 0; master < 3; master++) {
            // A name of another length can cost a few bytes more or less.
            assertThat(plan.shards().get(master).bytesAfter()).isCloseTo(expected[master], withinPercentage(8));
        }
        assertThat(plan.crossSlot()).isNull();
    }

    @Test
    void beyondItsTableItSamplesNamesAndSaysSo() {
        RenamePlan plan = plan(
                new RenamePlanner(renames("k:<a>:<b>", "n:<a>"), 1), keys(40_000, i -> "k:" + i % 30_000 + ":" + i));

        assertThat(plan.collisions().checkedShare()).isLessThan(0.05);
        assertThat(plan.collisions().names()).isCloseTo(10_000, withinPercentage(25));
    }

    @Test
    void namesThatLeadBackToTheirKeysNeedNoSample() {
        RenamePlan plan = plan(
                new RenamePlanner(renames("k:<a>:<b>", "n:{<b%4>}:<a>:<b>"), 1),
                keys(5000, i -> "k:" + i % 9 + ":" + i));

        assertThat(plan.collisions()).isEqualTo(new RenamePlan.Collisions(0, 1, List.of()));
    }

    @Test
    void twoRulesCanCollideWithEachOther() {
        Renames both = new Renames(
                List.of(KeyPattern.parse("a:<id>"), KeyPattern.parse("b:<id>")), List.of("n:<id>", "n:<id>"), false);

        assertThat(plan(new RenamePlanner(both, ROOMY), List.of("a:1", "a:2", "b:2"))
                        .collisions()
                        .names())
                .isEqualTo(1);
    }

    @Test
    void aShardThatIsReadAgainCountsOnce() {
        RenamePlanner planner = new RenamePlanner(renames("k:<a>:<b>", "n:<a>"), ROOMY);
        List<String> keys = keys(100, i -> "k:" + i + ":x");
        keys.forEach(key -> planner.key("failed master", sample(key)));
        planner.discard("failed master");

        assertThat(plan(planner, keys)).isEqualTo(plan(new RenamePlanner(renames("k:<a>:<b>", "n:<a>"), ROOMY), keys));
    }

    @ParameterizedTest
    @CsvSource({
        "k:<a>,n:<b>,does not capture",
        "k:<id>:<id>,n:<id>,more than once",
        "k:<a>,n:<a%0>,neither a part",
        "k:<a>,n:<a mod 4>,neither a part",
        "k:<a>,n:\\q<a>,backslash",
        "other:<a>,n:<a>,No key fits",
        "k:<a>,n:<a>,--loose"
    })
    void mistakesAreNamed(String from, String to, String message) {
        assertThatThrownBy(() -> plan(new RenamePlanner(renames(from, to), ROOMY), List.of("k:1:2")))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(message);
    }
}
