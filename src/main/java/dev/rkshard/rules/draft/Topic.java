package dev.rkshard.rules.draft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.cost.NodeCpu;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Subject;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.SlotStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What tells one finding from all others, and gives it its id. Nobody may check a guess at a redacted name against an id,
 * so it rests only on the slot, which reports show anyway, and on ten bits of the rest. Nor may it depend on addresses or
 * node ids, which a failover changes. Stored baselines hold these ids: no outline may change.
 *
 * @param outline all that the id rests on; topics that agree in it are numbered in the order of their subjects
 */
public record Topic(FindingCode code, Subject subject, String outline) {
    private static final int FAMILY_CHECKSUMS = 64;

    public static Topic of(FindingCode code, KeyStats key) {
        return new Topic(
                code,
                new Subject(Subject.Kind.KEY, Text.of(key.key()), key.shard(), key.pattern()),
                "key " + key.db() + " " + key.slot() + " " + checksumOutsideTag(key.key()));
    }

    public static Topic of(FindingCode code, Load load, TagStats tag) {
        return new Topic(
                code,
                new Subject(Subject.Kind.TAG, Text.of(tag.tag()), tag.shard(), tag.pattern()),
                "tag " + load.unit() + " " + tag.tag().slot());
    }

    public static Topic of(FindingCode code, KeyPattern pattern) {
        return ofKeys(code, "", pattern, pattern);
    }

    /** One budget can be broken in several ways at once, each an aspect. */
    public static Topic of(FindingCode code, String aspect, Budget budget) {
        return ofKeys(code, aspect, budget.pattern(), null);
    }

    public static Topic of(FindingCode code, Load load, SlotStats slot) {
        return new Topic(
                code,
                new Subject(Subject.Kind.SLOT, Text.of(slot.slot()), slot.shard(), null),
                hashed(code, load + " slot " + slot.slot()));
    }

    /** Without a load, for a code that a shard can have only once. */
    public static Topic of(FindingCode code, @Nullable Load load, ShardStats shard) {
        return new Topic(
                code,
                new Subject(Subject.Kind.SHARD, Text.of(shard.shard()), shard.shard(), null),
                hashed(
                        code,
                        (load == null ? "" : load + " ") + "shard "
                                + (shard.slotRanges().isEmpty()
                                        ? shard.shard()
                                        : shard.slotRanges().first())));
    }

    public static Topic of(FindingCode code, Survey survey, NodeCpu node) {
        return ofNode(code, survey, node.shard(), node.node());
    }

    public static Topic of(FindingCode code, Survey survey, NodeMemory node) {
        return ofNode(code, survey, node.shard(), node.node());
    }

    /** A master's is that of its shard. */
    private static Topic ofNode(FindingCode code, Survey survey, String shard, String node) {
        Topic ofShard = of(code, null, requireNonNull(survey.shard(shard)));
        return node.equals(shard)
                ? ofShard
                : new Topic(
                        code,
                        new Subject(Subject.Kind.SHARD, Text.of(node), shard, null),
                        "replica " + ofShard.outline);
    }

    /** Of a channel, script or command. It is the same on every node. */
    public static Topic of(FindingCode code, Subject subject) {
        return new Topic(
                code,
                subject,
                subject.kind() + " " + KeyName.utf8(subject.toString()).weakChecksum());
    }

    private static Topic ofKeys(FindingCode code, String aspect, Name keys, @Nullable KeyPattern pattern) {
        return new Topic(
                code,
                new Subject(Subject.Kind.PATTERN, Text.of(keys), null, pattern),
                "pattern " + aspect + " " + KeyName.utf8(keys.toString()).weakChecksum());
    }

    /** Gives each topic its id. */
    public static Map<Topic, String> ids(Collection<Topic> topics) {
        Map<String, Integer> uses = new HashMap<>();
        Map<Topic, String> ids = new HashMap<>();
        topics.stream()
                .sorted(Comparator.comparing(topic -> topic.subject.toString()))
                .forEachOrdered(topic -> ids.put(topic, topic.id(uses.merge(topic.id(0), 1, Integer::sum))));
        return ids;
    }

    public String id(int number) {
        return hashed(code, code + " " + outline + " " + number);
    }

    private static String hashed(FindingCode code, String text) {
        try {
            return code + "-"
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, 6);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The slot is a checksum of the hashed part already, and a second one would narrow a guess further. */
    private static int checksumOutsideTag(KeyName key) {
        KeyName tag = key.tag();
        String name = key.chars();
        // Without a tag, only the family's name, and little of it, tells apart the keys that share a slot by chance.
        String rest = tag == null ? name.split("[^A-Za-z]", 2)[0] : name.replace("{" + tag.chars() + "}", "{}");
        int checksum = KeyName.ofChars(rest).weakChecksum();
        return tag == null ? checksum % FAMILY_CHECKSUMS : checksum;
    }

    /** A key is the same topic under whichever shard and pattern it is listed. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Topic that
                && code.equals(that.code)
                && outline.equals(that.outline)
                && subject.text().equals(that.subject.text());
    }

    @Override
    public int hashCode() {
        return outline.hashCode();
    }
}
