package dev.rkshard.tally;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.SlotStats;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each scheme is a list of families. A person would make one group of each, and so must we, for 95% of its keys. */
class PatternsTest {
    private static final String BASE62 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

    /** A template in which each {@code <kind>} is filled at random; its bytes are its chars. */
    record Family(String template, int keys) {}

    private static Named<List<Family>> scheme(String name, Object... templatesAndCounts) {
        return Named.of(
                name,
                IntStream.range(0, templatesAndCounts.length / 2)
                        .mapToObj(i ->
                                new Family((String) templatesAndCounts[2 * i], (int) templatesAndCounts[2 * i + 1]))
                        .toList());
    }

    static Stream<Named<List<Family>>> schemes() {
        return Stream.of(
                scheme(
                        "BullMQ",
                        "bull:{<few>}:<n>",
                        5000,
                        "bull:{<few>}:wait",
                        50,
                        "bull:{<few>}:completed",
                        50,
                        "bull:{<few>}:events",
                        50,
                        "bull:{<few>}:<n>:logs",
                        2000),
                scheme(
                        "asynq",
                        "asynq:{<few>}:t:<uuid>",
                        5000,
                        "asynq:servers:{<host>:<n>:<uuid>}",
                        300,
                        "asynq:{<few>}:pending",
                        50),
                scheme(
                        "Sidekiq",
                        "queue:<name>",
                        60,
                        "stat:processed:<date>",
                        900,
                        "stat:failed:<date>",
                        900,
                        "<host>:<n>:<hex12>",
                        400,
                        "<name>:<n>:<hex12>:work",
                        400),
                scheme(
                        "Spring Session",
                        "spring:session:sessions:<uuid>",
                        4000,
                        "spring:session:sessions:expires:<uuid>",
                        4000,
                        "spring:session:expirations:<n>",
                        500),
                scheme(
                        "Spring Cache",
                        "users::<n>",
                        3000,
                        "profiles::<name>",
                        3000,
                        "search::SimpleKey [<name>,<n>]",
                        3000,
                        "filters::{id=<n>, kind=<few>}",
                        1000),
                scheme("JDK serializer", "<jdk>user:<n>", 3000, "<jdk>token:<varied>", 3000),
                scheme(
                        "Redisson",
                        "<name>",
                        500,
                        "redisson__timeout__set:{<name>}",
                        500,
                        "redisson__idle__set:{<name>}",
                        500),
                scheme(
                        "Laravel",
                        "laravel_database_laravel_cache:<hex40>:<name>",
                        4000,
                        "laravel_database_queues:{<few>}:delayed",
                        50,
                        "laravel_database_laravel_cache:<hex40>",
                        1000),
                scheme("connect-redis", "sess:<b64url>", 8000, "csrf:<b64url>:seen", 2000),
                scheme(
                        "underscores",
                        "user_<n>_profile",
                        3000,
                        "user_<n>_cart",
                        3000,
                        "order_<uuid>",
                        3000,
                        "user_<name>_prefs",
                        3000,
                        "mail_<email>_bounces",
                        1000),
                scheme(
                        "dots, pipes and hashes",
                        "app.v2.user.<n>",
                        3000,
                        "app.v1.user.<n>",
                        3000,
                        "rl|<ip>|<n>",
                        3000,
                        "USER#<ulid>#ORDER#<ulid>",
                        3000,
                        "doc;<name>;rev=<n>",
                        2000),
                scheme(
                        "paths and phrases",
                        "page:/<path>",
                        6000,
                        "api/v1/items/<n>",
                        2000,
                        "api/v1/items/<n>/reviews",
                        2000,
                        "q:<phrase>",
                        5000,
                        "post:<slug>",
                        4000),
                scheme(
                        "ids without digits",
                        "user:<name>:profile",
                        9000,
                        "user:<name>:feed",
                        9000,
                        "follows:<name>:<name>",
                        9000,
                        "code:<LETTERS>",
                        4000,
                        "login:<email>",
                        3000),
                scheme(
                        "short random ids",
                        "link:<b62x7>",
                        9000,
                        "t:<b36x6>",
                        9000,
                        "c:<hex4>",
                        3000,
                        "nano:<nanoid>:meta",
                        4000,
                        "sig:<b64>",
                        4000),
                scheme(
                        "few keys of odd ids",
                        "chat:<signed>",
                        300,
                        "geo:<signed>.<n>:<signed>.<n>",
                        300,
                        "device:<mac>",
                        300,
                        "video:<b64x11>",
                        300,
                        "jwt:<b64url>.<nanoid>.<b64url>",
                        300,
                        "ban:<ipv6>:count",
                        300),
                Named.of(
                        "families that share a word",
                        IntStream.range(0, 22)
                                .mapToObj(i -> new Family(name(new SplittableRandom(i)) + ":info:<n>", 300))
                                .toList()),
                scheme(
                        "glued numbers",
                        "user<n>:name",
                        3000,
                        "item<n>:name",
                        3000,
                        "node<small>:beat:<n>",
                        3000,
                        "l1:obj:<n>",
                        1000,
                        "l2:obj:<n>",
                        1000),
                scheme("tenants", "<tenant>:user:<n>", 9000, "<tenant>:invoice:<n>", 9000, "session:<hex40>", 3000),
                scheme(
                        "raw bytes, IPv6 and Chinese",
                        "blob:<raw>",
                        4000,
                        "u:<raw>:avatar",
                        4000,
                        "ban:<ipv6>",
                        3000,
                        "<cart>:<n>",
                        3000,
                        "<cart>:<han>:info",
                        3000),
                Named.of(
                        "forty families under one prefix",
                        IntStream.range(0, 40)
                                .mapToObj(i -> new Family("prod:" + name(new SplittableRandom(i)) + ":<n>", 600))
                                .toList()));
    }

    @ParameterizedTest
    @MethodSource("schemes")
    void groupsAsAPersonWould(List<Family> families) {
        SplittableRandom random = new SplittableRandom(7);
        Map<KeyName, Integer> keys = new LinkedHashMap<>();
        for (int i = 0; i < families.size(); i++) {
            for (int n = 0; n < families.get(i).keys(); n++) {
                keys.put(key(families.get(i).template(), random), i);
            }
        }
        List<KeyName> shuffled = new ArrayList<>(keys.keySet());
        Collections.shuffle(shuffled, new Random(1));
        // A key's size names its family, so a pattern's bytes show whether it holds keys of any other.
        List<PatternStats> patterns = patterns(shuffled, key -> 1000L + keys.get(key));

        for (int i = 0; i < families.size(); i++) {
            int family = i;
            long expected =
                    keys.values().stream().filter(index -> index == family).count();
            List<PatternStats> own = patterns.stream()
                    .filter(pattern -> Math.abs((double) pattern.weight() / pattern.keys() - 1000 - family) < 0.05)
                    .toList();
            assertThat(own.stream().mapToLong(PatternStats::keys).max().orElse(0))
                    .as(
                            "%s among %s",
                            families.get(i).template(),
                            patterns.stream()
                                    .limit(14)
                                    .map(pattern -> pattern.pattern() + "=" + pattern.keys())
                                    .toList())
                    .isGreaterThanOrEqualTo((long) (0.95 * expected));
        }
    }

    @Test
    void aLargeFamilyThatComesLateIsNotCrowdedOut() {
        SplittableRandom random = new SplittableRandom(1);
        List<KeyName> keys = Stream.concat(
                        Stream.generate(() -> key("<name>:<n>", random)).limit(40_000),
                        IntStream.range(0, 9000).mapToObj(i -> KeyName.utf8("late:" + i)))
                .toList();

        assertThat(patterns(keys, key -> 1))
                .anyMatch(pattern -> pattern.pattern().toString().equals("late:<id>") && pattern.keys() > 8900);
    }

    @Test
    void namesWithNothingInCommonStayBoundedAndAreAllCounted() {
        SplittableRandom random = new SplittableRandom(1);
        List<KeyName> keys = Stream.generate(
                        () -> KeyName.utf8(Stream.generate(() -> name(random) + ":/|#=,;~!".charAt(random.nextInt(9)))
                                .limit(1 + random.nextInt(60))
                                .collect(Collectors.joining())))
                .limit(20_000)
                .toList();
        Keyspace keyspace = keyspace(keys, key -> 1);

        assertThat(keyspace.patterns().size() + keyspace.unlistedPatterns()).isLessThan(3 * 4096);
        assertThat(keyspace.slots().stream().mapToLong(SlotStats::keys).sum()).isEqualTo(20_000);
    }

    @Test
    void showsTemplatesAsPeopleWriteThem() {
        List<KeyName> keys = IntStream.range(0, 300)
                .boxed()
                .flatMap(i -> Stream.of("order:{o-" + i + "}:status", "api:v2:{sku-" + i + "}", "config:main"))
                .distinct()
                .map(KeyName::utf8)
                .toList();

        assertThat(patterns(keys, key -> 1).stream()
                        .map(pattern -> pattern.pattern().toString()))
                .containsExactlyInAnyOrder("order:{<id>}:status", "api:v2:{sku-<id>}", "config:main");
    }

    @ParameterizedTest
    @CsvSource({
        "sess:<b64url>, sess:<id>, 1000",
        "sess:<b64url>, sess:<id>, 100000",
        "sess_<nanoid>, sess_<id>, 5000",
        "<b64url>, <id>, 5000",
        "n:{<nanoid>}:meta, n:{<id>}:meta, 5000",
        "blob:<raw>, blob:<id>, 1000",
        "u:<raw>:avatar, u:<id>:avatar, 50000"
    })
    void randomIdsLeaveNothingOverAndSwallowNoSingleton(String template, String pattern, int count) {
        SplittableRandom random = new SplittableRandom(count);
        List<String> singletons = List.of(
                "config:flags",
                "sess:stats",
                "sess:activeUsers",
                "sess_index",
                "blob:index",
                "u:all:avatar",
                "bull:{mail}:meta");
        List<KeyName> keys = Stream.concat(
                        Stream.generate(() -> key(template, random)).limit(count),
                        singletons.stream().map(KeyName::utf8))
                .toList();

        assertThat(patterns(keys, key -> 1))
                .map(found -> found.pattern().toString())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(Stream.of(pattern), singletons.stream()).toList());
    }

    /** In these, a second byte is a letter, a brace, a bar, an underscore, a backslash or an at sign. */
    @ParameterizedTest
    @CsvSource({
        "GBK, 商品:库存:<id> 用户:地址:<id> 商品:價格_<id> 订单<id>",
        "Shift_JIS, ポイント_<id> ボタン:表示:<id> マップ-<id> ダイス:{<id>}:数",
        "Big5, 一般:會員:<id> 許可:功能:<id> shop:訂單|<id>",
        "ISO-8859-1, café_<id> größe:résumé:<id> año:<id>:señal",
        "windows-1251, товар:<id> заказ:<id>"
    })
    void namesInOlderEncodingsFormTheirOwnPatterns(Charset charset, String templates) {
        SplittableRandom random = new SplittableRandom(1);
        List<KeyName> keys = new ArrayList<>();
        List<KeyPattern> expected = new ArrayList<>(List.of(KeyPattern.parse("blob:<id>")));
        for (String template : templates.split(" ", -1)) {
            expected.add(KeyPattern.parse(KeyName.of(template.getBytes(charset)).toString()));
            IntStream.range(0, 500)
                    .forEach(i ->
                            keys.add(KeyName.of(template.replace("<id>", "" + i).getBytes(charset))));
        }
        IntStream.range(0, 500).forEach(i -> keys.add(key("blob:<raw>", random)));

        assertThat(patterns(keys, key -> 1))
                .allMatch(pattern -> pattern.keys() == 500)
                .map(PatternStats::pattern)
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void idsThatAreNotUtf8CollapseEvenIfTheyRecur() {
        SplittableRandom random = new SplittableRandom(3);
        List<String> tenants =
                Stream.generate(() -> part("raw", random)).limit(300).toList();
        List<KeyName> keys = IntStream.range(0, 15_000)
                .boxed()
                .flatMap(i -> Stream.of(
                        KeyName.ofChars("t:" + tenants.get(i % 300) + ":item:" + i),
                        KeyName.of(ByteBuffer.allocate(6)
                                .put("n:".getBytes(UTF_8))
                                .putInt(i * 7919)
                                .array()),
                        KeyName.of(("用户:" + (char) (0x4e00 + i) + "明").getBytes(Charset.forName("GBK")))))
                .toList();

        assertThat(patterns(keys, key -> 1).stream().limit(3))
                .allMatch(pattern -> pattern.keys() > 14_900)
                .map(pattern -> pattern.pattern().toString())
                .containsExactlyInAnyOrder("t:<id>:item:<id>", "n:<id>", "\\xd3û\\xa7:<id>");
    }

    @Property(seed = "4", tries = 2000)
    void anyBytesFitTheirOwnSkeleton(@ForAll byte[] name) {
        assertThat(Skeleton.toPattern(new Skeleton().of(KeyName.of(name))).captureLoosely(KeyName.of(name)))
                .isNotNull();
    }

    private static List<PatternStats> patterns(List<KeyName> keys, ToLongFunction<KeyName> bytes) {
        return keyspace(keys, bytes).patterns();
    }

    private static Keyspace keyspace(List<KeyName> keys, ToLongFunction<KeyName> bytes) {
        List<Tally> tallies = Stream.of("a", "b", "c")
                .map(shard -> new Tally(shard, TallySettings.DEFAULT, 3))
                .toList();
        keys.forEach(key -> tallies.get(key.slot() % 3)
                .add(
                        new KeySample(
                                key,
                                0,
                                key.slot(),
                                KeySize.UNKNOWN.withBytes(bytes.applyAsLong(key), true),
                                KeySample.UNKNOWN,
                                KeySample.UNKNOWN),
                        1));
        return KeyspaceSummary.of(tallies, TallySettings.DEFAULT);
    }

    private static KeyName key(String template, SplittableRandom random) {
        String text = Pattern.compile("<(\\w+)>")
                .matcher(template.replace("<jdk>", ""))
                .replaceAll(kind -> Matcher.quoteReplacement(part(kind.group(1), random)));
        return KeyName.of(((template.startsWith("<jdk>") ? "\254\355\0\5t\0" + (char) text.length() : "") + text)
                .getBytes(ISO_8859_1));
    }

    private static String part(String kind, SplittableRandom random) {
        return switch (kind) {
            case "n" -> String.valueOf(random.nextInt(1 << random.nextInt(4, 30)));
            case "signed" -> String.valueOf(random.nextInt(-99_999, 99_999));
            case "mac" -> several(6, ":", () -> of("0123456789abcdef", 2, random));
            case "b64x11" -> of(BASE62 + "-_", 11, random);
            case "small" -> String.valueOf(random.nextInt(12));
            case "few" -> List.of("mail", "video", "default", "critical").get(random.nextInt(4));
            case "name" -> name(random);
            case "tenant" -> name(new SplittableRandom((long) Math.pow(60, random.nextDouble())));
            case "host" -> "web-" + random.nextInt(40) + ".internal";
            case "uuid" -> new UUID(random.nextLong(), random.nextLong()).toString();
            case "date" ->
                java.time.LocalDate.ofEpochDay(18_000 + random.nextInt(3000)).toString();
            case "hex4", "hex12", "hex40" -> of("0123456789abcdef", Integer.parseInt(kind.substring(3)), random);
            case "varied" -> of("0123456789abcdef", 8 + random.nextInt(120), random);
            case "b64url" -> of(BASE62 + "-_", 32, random);
            case "nanoid" -> of(BASE62 + "-_", 21, random);
            case "b64" -> of(BASE62 + "+/", 27, random) + "=";
            case "b62x7" -> of(BASE62, 7, random);
            case "b36x6" -> of("abcdefghijklmnopqrstuvwxyz0123456789", 6, random);
            case "ulid" -> "01J" + of("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 23, random);
            case "LETTERS" -> of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 6, random);
            case "email" ->
                name(random) + (random.nextBoolean() ? "." + name(random) : "") + "@" + name(random) + ".example";
            case "ip" -> several(4, ".", () -> String.valueOf(random.nextInt(256)));
            case "ipv6" ->
                "2001:db8:" + several(1 + random.nextInt(3), ":", () -> Integer.toHexString(random.nextInt(65_536)))
                        + "::" + Integer.toHexString(random.nextInt(65_536));
            case "path" -> several(1 + random.nextInt(4), "/", () -> name(random));
            case "phrase" -> several(1 + random.nextInt(4), " ", () -> name(random));
            case "slug" -> several(2 + random.nextInt(4), "-", () -> name(random));
            case "raw" -> several(16, "", () -> String.valueOf((char) random.nextInt(256)));
            case "cart" -> new String("购物车".getBytes(UTF_8), ISO_8859_1);
            case "han" ->
                new String(
                        several(3, "", () -> String.valueOf((char) (0x4e00 + random.nextInt(3000))))
                                .getBytes(UTF_8),
                        ISO_8859_1);
            default -> throw new IllegalArgumentException(kind);
        };
    }

    private static String name(SplittableRandom random) {
        return several(2 + random.nextInt(3), "", () -> of("bdfgklmnprstvz", 1, random) + of("aeiou", 1, random));
    }

    private static String of(String alphabet, int length, SplittableRandom random) {
        return several(length, "", () -> String.valueOf(alphabet.charAt(random.nextInt(alphabet.length()))));
    }

    private static String several(int count, String separator, Supplier<String> part) {
        return Stream.generate(part).limit(count).collect(Collectors.joining(separator));
    }
}
