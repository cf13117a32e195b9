package dev.rkshard.model.survey;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.Budget;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys, seen from every side. Each list comes heaviest first, except {@code slots}, which is in order.
 *
 * @param slots every slot with keys or traffic
 * @param bigKeys the largest keys, and the worst of each pattern that has keys over a limit
 * @param shardPatterns each shard's heaviest, and then its others as one
 * @param unlistedPatterns how many patterns were too light for {@code patterns}
 * @param owners the libraries that listed keys, patterns and tags belong to
 */
public record Keyspace(
        List<KeyStats> bigKeys,
        List<KeyStats> hotKeys,
        List<TagStats> tags,
        List<PatternStats> patterns,
        long unlistedPatterns,
        List<TagFamily> tagFamilies,
        List<Budget.Usage> budgets,
        List<SlotStats> slots,
        List<ShardPattern> shardPatterns,
        List<Owner> owners) {

    /** Before its owners are known. */
    public Keyspace(
            List<KeyStats> bigKeys,
            List<KeyStats> hotKeys,
            List<TagStats> tags,
            List<PatternStats> patterns,
            long unlistedPatterns,
            List<TagFamily> tagFamilies,
            List<Budget.Usage> budgets,
            List<SlotStats> slots,
            List<ShardPattern> shardPatterns) {
        this(bigKeys, hotKeys, tags, patterns, unlistedPatterns, tagFamilies, budgets, slots, shardPatterns, List.of());
    }

    public Keyspace withOwners(List<Owner> found) {
        return new Keyspace(
                bigKeys, hotKeys, tags, patterns, unlistedPatterns, tagFamilies, budgets, slots, shardPatterns, found);
    }

    /** The library that one of the biggest or hottest keys belongs to, or null. */
    public @Nullable Owner ownerOf(KeyId key) {
        return owners.stream().filter(owner -> owner.owns(key)).findFirst().orElse(null);
    }

    /** The library that a listed pattern or tag belongs to, or null. */
    public @Nullable Owner ownerOf(@Nullable Name patternOrTag) {
        return owners.stream()
                .filter(owner -> Stream.concat(owner.patterns().stream(), owner.tags().stream())
                        .anyMatch(name -> name.equals(patternOrTag)))
                .findFirst()
                .orElse(null);
    }

    /** Whose an owned tag is, such as "the BullMQ queue {bull}:mail and 2 more queues". */
    public Text whose(TagStats tag, Owner owner) {
        long others = owners.stream()
                .filter(other -> !other.equals(owner)
                        && other.unit() != null
                        && other.library().equals(owner.library())
                        && other.example().slot() == tag.slot())
                .count();
        return owner.phrase().plus(others == 0 ? "" : " and " + Units.count(others, "more " + owner.unit()));
    }

    public Keyspace withKeys(List<KeyStats> big, List<KeyStats> hot) {
        return new Keyspace(
                big, hot, tags, patterns, unlistedPatterns, tagFamilies, budgets, slots, shardPatterns, owners);
    }

    public Keyspace withSlots(List<SlotStats> newSlots) {
        return new Keyspace(
                bigKeys,
                hotKeys,
                tags,
                patterns,
                unlistedPatterns,
                tagFamilies,
                budgets,
                newSlots,
                shardPatterns,
                owners);
    }

    /** Null unless it is one of the hottest or biggest. */
    public @Nullable KeyStats key(KeyId id) {
        return Stream.concat(hotKeys.stream(), bigKeys.stream())
                .filter(key -> key.db() == id.db() && key.key().equals(id.key()))
                .findFirst()
                .orElse(null);
    }

    public List<ShardPattern> patternsOn(String shard) {
        return shardPatterns.stream().filter(row -> row.shard().equals(shard)).toList();
    }
}
