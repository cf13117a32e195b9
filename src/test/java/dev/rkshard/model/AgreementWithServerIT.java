package dev.rkshard.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.support.TestCluster;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.BeforeProperty;
import redis.clients.jedis.Jedis;

/** What is computed here must be what a server computes. */
class AgreementWithServerIT {
    private TestCluster cluster;

    @BeforeProperty
    void emptyCluster() {
        cluster = TestCluster.shared();
    }

    @Provide
    Arbitrary<byte[]> names() {
        return Arbitraries.oneOf(Arbitraries.of((byte) '{', (byte) '}'), Arbitraries.bytes())
                .array(byte[].class)
                .ofMaxSize(12);
    }

    @Property(seed = "2", tries = 2000)
    void slotsAreThoseOfClusterKeyslot(@ForAll("names") byte[] name) {
        assertThat(cluster.node(0).sendCommand(() -> "CLUSTER".getBytes(UTF_8), "KEYSLOT".getBytes(UTF_8), name))
                .isEqualTo((long) KeyName.of(name).slot());
    }

    @Provide
    Arbitrary<String> globs() {
        return Arbitraries.of("a", "b", "*", "?", "[ab]", "[^a]", "[a-c]", "\\*", "\\x3f")
                .list()
                .ofMinSize(1)
                .ofMaxSize(4)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "3", tries = 300)
    void globsMatchWhatKeysMatches(@ForAll("globs") String text) {
        List<String> names = Stream.of("a", "b", "ab", "ba", "abc", "*", "?", "a*b", "cab", "aaaa")
                .map(name -> "{b}" + name)
                .toList();
        Jedis node = cluster.owner("{b}");
        node.mset(names.stream().flatMap(name -> Stream.of(name, "1")).toArray(String[]::new));
        Glob glob = Glob.parse("{b}" + text);

        assertThat(names.stream().filter(name -> glob.matches(KeyName.utf8(name))))
                .containsExactlyInAnyOrderElementsOf(node.keys(glob.bytes()).stream()
                        .map(name -> new String(name, UTF_8))
                        .toList());
    }
}
