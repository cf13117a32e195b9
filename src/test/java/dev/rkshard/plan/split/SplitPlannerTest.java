package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Slots;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitPlannerTest {
    private static final KeyName CART = KeyName.utf8("cart:1001");

    @Property(tries = 30, seed = "41")
    void piecesAreEvenUnusedAndOutOfTheSlotAndCompanionsShareTheirTags(@ForAll long seed) {
        Random random = new Random(seed);
        List<Integer> ends = Stream.concat(
                        random.ints(random.nextInt(9), 1, 160).map(n -> n * 100).boxed(), Stream.of(Slots.COUNT))
                .distinct()
                .sorted()
                .toList();
        KeyName key = awkwardName(random);
        FakeCluster cluster = new FakeCluster(ends).with(key, 1 + random.nextInt(500));
        for (int i = random.nextInt(3); i > 0; i--) {
            cluster.with(awkwardName(random), 1 + random.nextInt(50));
        }
        int shards = 2 + random.nextInt(70);
        SplitPlan first = cluster.plan(shards, Routing.DEFAULT, null);
        assertThat(cluster.plan(shards, Routing.DEFAULT, null)).isEqualTo(first);
        List<SplitPlan.Target> clashing =
                first.allKeys().get(random.nextInt(first.allKeys().size())).targets();
        cluster.taken.add(clashing.get(random.nextInt(shards)).key());

        SplitPlan plan = cluster.plan(shards, Routing.DEFAULT, null);

        List<Integer> counts =
                plan.masters().stream().map(SplitPlan.MasterLoad::pieces).toList();
        assertThat(Collections.max(counts) - Collections.min(counts)).isLessThanOrEqualTo(1);
        assertThat(plan.allKeys().stream()
                        .flatMap(one -> one.targets().stream())
                        .map(SplitPlan.Target::key))
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(cluster.taken)
                .noneMatch(name -> name.slot() == key.slot());
        for (SplitPlan.Companion one : plan.allKeys()) {
            long[] expected = new long[shards];
            for (KeyName member : requireNonNull(cluster.collections.get(one.key()))) {
                CRC32 crc = new CRC32();
                crc.update(member.bytes());
                expected[(int) (crc.getValue() % shards)]++;
            }
            for (int i = 0; i < shards; i++) {
                assertThat(one.targets().get(i).elements()).isEqualTo(expected[i]);
                assertThat(one.targets().get(i).key().tag())
                        .isNotNull()
                        .isEqualTo(plan.targets().get(i).key().tag());
            }
        }
        assertThat(plan.masters().stream()
                        .mapToDouble(master -> requireNonNull(master.opsPerSecAfter()))
                        .sum())
                .isCloseTo(10_000.0 * ends.size(), within(0.01));
        assertThat(plan.id()).isEqualTo(plan.expectedId()).isNotEqualTo(first.id());
    }

    private static KeyName awkwardName(Random random) {
        String[] parts = {"{", "}", "{}", ":", "cart", "item", "{t}", "<n>", "\\xff", "\\x00", "\\\\", "商"};
        return KeyName.parse(random.ints(1 + random.nextInt(5), 0, parts.length)
                .mapToObj(i -> parts[i])
                .collect(Collectors.joining()));
    }

    @Property(tries = 200, seed = "42")
    void doublingSendsAMemberWhereTwiceTheCountWould(@ForAll byte[] member, @ForAll Routing.Hash hash) {
        KeyName name = KeyName.of(member);
        Routing whole = new Routing(hash, null, 1);
        assertThat(whole.piece(name, 16) + 16 * new Routing(hash, null, 16).piece(name, 2))
                .isEqualTo(whole.piece(name, 32));
    }

    @Test
    void oneSaltSpreadsWhatPlainNumbersPileUp() {
        FakeCluster cluster = FakeCluster.even(3).with(CART, 100);

        SplitPlan plain = cluster.plan(16, Routing.DEFAULT, "{cart:1001:<n>}:item");
        SplitPlan salted = cluster.plan(16, Routing.DEFAULT, null);

        assertThat(plain.masters()).extracting(SplitPlan.MasterLoad::pieces).containsExactly(3, 3, 10);
        assertThat(plain.warnings()).anyMatch(warning -> warning.contains("<salt>"));
        assertThat(salted.masters()).extracting(SplitPlan.MasterLoad::pieces).containsExactlyInAnyOrder(5, 5, 6);
        assertThat(String.valueOf(requireNonNull(salted.naming()).template())).matches("\\{cart:1001:<n>:[a-z]+}:item");
    }

    @Test
    void manyMastersGetASaltForEachPiece() {
        SplitPlan plan = FakeCluster.even(200).with(CART, 10).plan(256, Routing.DEFAULT, null);

        assertThat(requireNonNull(plan.naming()).template()).isNull();
        assertThat(plan.masters()).allMatch(master -> master.pieces() == 1 || master.pieces() == 2);
    }

    @ParameterizedTest
    @CsvSource({
        "cart:1,cart:1:recent,{cart:1:0}:item,{cart:1:0}:recent",
        "cart:1:items,cart:1:amount,{cart:1:items:0}:item,{cart:1:items:0}:amount",
        "a:{t}:b,c:{t}:d,a:{t:0}:b,c:{t:0}:d",
        "cart:1,cart:1:item,{cart:1:0}:item,{cart:1:0}:with:cart:1:item"
    })
    void defaultNamesExtendTheFirstTag(String key, String companion, String piece, String companionPiece) {
        SplitPlan plan = FakeCluster.even(1)
                .with(KeyName.utf8(key), 1)
                .with(KeyName.utf8(companion), 1)
                .plan(2, Routing.DEFAULT, null);

        assertThat(plan.targets().get(0).key()).hasToString(piece);
        assertThat(plan.companions().get(0).targets().get(0).key()).hasToString(companionPiece);
    }

    @ParameterizedTest
    @CsvSource({
        "{cart:1001}:item:{<n>},every piece lands in one slot",
        "{cart:<n>}<salt>,nothing else is hashed",
        "{cart:<id>},not <id>",
        "cart:100<n>,already exists"
    })
    void badTemplatesAreRefused(String template, String cause) {
        assertThatThrownBy(() -> FakeCluster.even(3).with(CART, 1).plan(16, Routing.DEFAULT, template))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "sku:<id>,sku:35,3",
        "sku:<id>,sku:35:quantity,3",
        "<region>/sku-<id>#,eu/sku-0035#x:y,3",
        // The CRC-32 of "123456789" is 0xcbf43926.
        "sku:<id>,123456789,5",
    })
    void aBusinessIdKeepsRelatedMembersTogether(String pattern, String member, int piece) {
        assertThat(new Routing(Routing.Hash.MODULO, KeyPattern.parse(pattern), 1).piece(KeyName.utf8(member), 16))
                .isEqualTo(piece);
    }

    @Test
    void anIdThatAllMembersShareIsCalledOut() {
        SplitPlan plan = FakeCluster.even(3)
                .with(CART, 6000)
                .plan(null, new Routing(Routing.Hash.CRC32, KeyPattern.parse("<id>:"), 1), null);

        assertThat(plan.warnings())
                .anyMatch(warning -> warning.contains("6,000 fields") && warning.contains("from the start"));
    }
}
