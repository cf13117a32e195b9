package dev.rkshard.tally;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeySample;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The heaviest hash tags, and the largest families of keys that differ only in a second pair of braces. */
final class TagTable {
    /** The keys that share a tag, or a family. */
    static final class Group extends HeavyHitters.Entry {
        final int slot;
        boolean exact;
        KeyName example;
        int exampleHash;
        long keys;
        long bytes;
        long largestKeyBytes;
        private @Nullable Extrapolation extrapolation;

        Group(KeySample first, boolean exact) {
            this.slot = first.slot();
            this.exact = exact;
            this.example = first.key().abbreviated();
        }

        void add(KeySample sample) {
            keys++;
            bytes += sample.size().weight();
            largestKeyBytes = Math.max(largestKeyBytes, sample.size().weight());
            // The least hash picks a typical key, whatever the order of the scan.
            if (keys > 1) {
                int hash = sample.key().mixedHash();
                exampleHash = keys == 2 ? example.mixedHash() : exampleHash;
                if (hash < exampleHash) {
                    exampleHash = hash;
                    example = sample.key().abbreviated();
                }
            }
        }

        Extrapolation extrapolation() {
            extrapolation = extrapolation == null ? new Extrapolation(true) : extrapolation;
            return extrapolation;
        }

        /** Takes over another shard's part of the tag. */
        Group absorb(Group other) {
            keys += other.keys;
            bytes += other.bytes;
            largestKeyBytes = Math.max(largestKeyBytes, other.largestKeyBytes);
            exact &= other.exact;
            return this;
        }

        @Override
        public long weight() {
            return bytes + keys;
        }
    }

    private final SlotTotals slots;
    private final BitSet slotsWithLosses = new BitSet();
    private final short[] trackedBySlot = new short[Slots.COUNT];
    private int lastSlot = -1;
    /** The last key, if it was not counted: the next one may show that it opened a run. */
    private @Nullable KeySample passedOver;

    private final HeavyHitters<KeyName, Group> tags;
    private final HeavyHitters<KeyName, Group> families;

    private final Set<KeyName> busyTags;
    private final Map<KeyName, Group> busy = new HashMap<>();

    TagTable(int capacity, Set<KeyName> busyTags, SlotTotals slots) {
        this.busyTags = busyTags;
        this.slots = slots;
        busyTags.forEach(tag -> trackedBySlot[Slots.ofRange(tag.bytes(), 0, tag.length())]++);
        tags = new HeavyHitters<>(capacity, group -> {
            slotsWithLosses.set(group.slot);
            trackedBySlot[group.slot]--;
        });
        families = new HeavyHitters<>(capacity, group -> {});
    }

    void add(KeySample sample) {
        byte[] name = sample.key().bytes();
        int open = Slots.indexOf(name, '{', 0);
        int close = Slots.tagEnd(name, open);
        if (close < 0) {
            return;
        }
        addToTag(sample);
        int secondOpen = Slots.indexOf(name, '{', close);
        int secondClose = Slots.tagEnd(name, secondOpen);
        if (secondClose >= 0) {
            addToFamily(sample, secondOpen, secondClose);
        }
    }

    private void addToTag(KeySample sample) {
        boolean sameSlot = sample.slot() == lastSlot;
        lastSlot = sample.slot();
        if (passedOver != null && sameSlot) {
            count(passedOver, true);
        } else if (passedOver != null) {
            slotsWithLosses.set(passedOver.slot());
        }
        // Once there are more tags than rows, most would be evicted before their next key. A tag that matters has a
        // large key, or makes its slot heavy, or, from a server that scans slot by slot, has its keys come in a row.
        boolean promising = tags.floor() == 0
                || sameSlot
                || sample.size().weight() > 2 * tags.floor()
                || slots.isHeavy(sample.slot());
        passedOver = (promising || trackedBySlot[sample.slot()] > 0) && count(sample, promising) ? null : sample;
    }

    /** Returns false if the tag has no row and may not get one. */
    private boolean count(KeySample sample, boolean admit) {
        KeyName tag = requireNonNull(sample.key().tag()).abbreviated();
        Group group = !busyTags.isEmpty() && busyTags.contains(tag)
                ? busy.computeIfAbsent(tag, unused -> new Group(sample, true))
                : tags.get(tag);
        if (group == null && admit) {
            group = tags.put(tag, new Group(sample, !slotsWithLosses.get(sample.slot())));
            trackedBySlot[sample.slot()]++;
        }
        if (group != null) {
            group.add(sample);
        }
        return group != null;
    }

    private void addToFamily(KeySample sample, int open, int close) {
        byte[] name = sample.key().bytes();
        byte[] rest = Arrays.copyOf(name, name.length - (close - open));
        System.arraycopy(name, close, rest, open, name.length - close);
        KeyName family = KeyName.of(rest).abbreviated();
        Group group = families.get(family);
        if (group == null) {
            families.put(family, new Group(sample, false)).add(sample);
        } else if (!group.example.equals(sample.key().abbreviated())) {
            group.add(sample);
        }
    }

    /** Null if the key has no tag, or its tag no row. */
    @Nullable
    Group groupOf(KeyName key) {
        KeyName tag = key.tag();
        return tag == null ? null : busy.getOrDefault(tag.abbreviated(), tags.get(tag.abbreviated()));
    }

    Map<KeyName, Group> tags() {
        Map<KeyName, Group> all = new HashMap<>(tags.entries());
        all.putAll(busy);
        return all;
    }

    Collection<Group> families() {
        return families.entries().values();
    }
}
