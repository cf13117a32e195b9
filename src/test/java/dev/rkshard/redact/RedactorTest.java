package dev.rkshard.redact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactorTest {
    private final Redactor redactor = new Redactor(List.of());

    private static String blank(Object redacted) {
        return redacted.toString().replaceAll("#[b-z]{5,}", "#");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "cart:1001;cart:#",
                "ranking:sales;ranking:sales",
                "user:alice:cart;user:#:cart",
                "acme:orders:v2:7;#:orders:v2:#",
                "inventory:{sku-731}:stock;inventory:{sku-#}:stock",
                "reset:sales@shop.app;reset:#",
                "reset:sales%40shop.app;reset:#",
                "sess:Zk3-key_9fQx/ab+Q9==;sess:#==",
                "session:550e8400-e29b-41d4-a716-446655440000;session:#",
                "laravel_database_ratelimit_10.0.0.7;laravel_database_ratelimit_#",
                "userProfiles::SimpleKey [alice,bob];userProfiles::SimpleKey [#]",
                "token:uSeR;token:#",
                "user:张三;user:#",
                "blob:\\x00\\xff\\x10:meta;blob:#:meta"
            })
    void keepsCommonWordsAndNothingElse(String key, String shown) {
        assertThat(blank(redactor.key(KeyName.parse(key)))).isEqualTo(shown);
    }

    @Test
    void keepsTheUsersOwnWords() {
        assertThat(blank(new Redactor(List.of("Acme", "zork-mid", "购物车")).key(KeyName.utf8("acme:zork-mid:购物车:alice"))))
                .isEqualTo("acme:zork-mid:购物车:#");
    }

    @Test
    void aPlaceholderHoldsWithinARunAndMeansNothingInAnother() {
        String cart = redactor.key(KeyName.utf8("cart:1001")).toString();

        assertThat(redactor.key(KeyName.utf8("user:1001"))).hasToString(cart.replace("cart", "user"));
        assertThat(new Redactor(List.of()).key(KeyName.utf8("cart:1001")).toString())
                .isNotEqualTo(cart);
    }

    @Test
    void distinctNamesStayDistinct() {
        Random random = new Random(5);
        List<String> pieces = List.of("user", ":", "{", "}", "-", "#", "@", "1", "23", "bob", "/", " ", "\0", "é");
        Set<KeyName> names = Stream.concat(
                        IntStream.range(0, 20_000).mapToObj(i -> "user:" + i),
                        Stream.generate(() -> random.ints(random.nextInt(8), 0, pieces.size())
                                        .mapToObj(pieces::get)
                                        .collect(Collectors.joining()))
                                .limit(20_000))
                .map(KeyName::utf8)
                .collect(Collectors.toSet());

        Set<KeyName> shown = names.stream().map(redactor::key).collect(Collectors.toSet());

        assertThat(shown.size()).isEqualTo(names.size());
        assertThat(shown).noneMatch(name -> name.toString().matches(".*(?:\\d|bob|é).*"));
    }

    @Test
    void aScopeIsRedactedAlikeInEveryRunAndStillDiffersFromOthers() {
        Function<String, Scope> redacted = glob -> Redactor.scope(new Scope(Glob.parse(glob), SlotSet.ALL));
        Scope alice = redacted.apply("user:alice:*");

        assertThat(alice.match().toString()).startsWith("user:#:* #");
        assertThat(alice)
                .isEqualTo(redacted.apply("user:alice:*"))
                .isEqualTo(Redactor.scope(alice))
                .isNotEqualTo(redacted.apply("user:bob:*"));
        assertThat(redacted.apply("cart:*").match()).hasToString("cart:*");
    }

    @Test
    void anErrorLosesTheKeyThatItQuotesAndKeepsItsAddress() {
        assertThat(
                        blank(
                                redactor.nodeError(
                                        "redis-0:7001 refused TYPE: NOPERM no access to the 'alice smith' key, nor to user:77 (slots 0-99).")))
                .isEqualTo("redis-0:7001 refused TYPE: NOPERM no access to the '#' key, nor to user:# (slots 0-99).");
    }

    @Test
    void aHiddenNameIsFoundInASentenceWithoutSpaces() {
        redactor.key(KeyName.utf8("cart:山田"));

        assertThat(redactor.nodeError("redis-0:7001 山田のカート")).doesNotContain("山田");
    }
}
