package dev.rkshard.report.plan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.limits.Neglect;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.plan.StreamAdvice;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.StreamGroupsSection;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link KeyProfile} to read. */
public final class KeyProfileDocument {
    private static final int BAR = 20;

    private KeyProfileDocument() {}

    /** {@code splitCommand} is offered for a key that is over a size limit, if it can be split and no library owns it. */
    public static void write(
            Document page, KeyProfile profile, @Nullable Owner owner, Limits limits, String splitCommand) {
        KeySize size = profile.size();
        KeyType type = requireNonNull(size.type());
        page.fact("Key", profile.key().abbreviated() + (profile.db() == 0 ? "" : " in database " + profile.db()));
        String length = size.elements() == null ? "" : " of " + Units.count(size.elements()) + " " + type.elementNoun();
        page.fact("Type", type + length + (profile.encoding() == null ? "" : ", encoded as " + profile.encoding()));
        page.fact("Memory", size.bytes() == null ? null : (size.exact() ? "" : "about ") + Units.bytes(size.bytes()));
        page.fact("TTL", ReportTables.ttl(size));
        if (profile.idleSeconds() != null) {
            Duration idle = Duration.ofSeconds(profile.idleSeconds());
            page.fact("Idle", idle.isZero() ? "under a second" : Units.duration(idle));
        } else if (profile.lfu() != null) {
            page.fact("LFU", profile.lfu() + " of 255");
        }
        KeyName tag = profile.tag();
        String byTag = tag == null ? "" : ", by the tag {" + tag.abbreviated() + "}";
        page.fact("Slot", profile.slot() + " on " + profile.shard() + byTag);
        if (owner != null) {
            page.fact("Owner", owner.phrase().toString());
        }
        KeyProfile.Contents contents = profile.contents();
        if (contents != null && !profile.complete()) {
            String walked = Units.count(contents.walked()) + " " + type.elementNoun();
            page.fact(Style.RED, "Partial", "The figures below cover only " + walked + ".");
        }
        StreamGroupsSection.write(page, size);
        if (contents != null && contents.walked() > 0) {
            sizes(page, contents, type);
            members(page, contents, type);
        }
        if (profile.neighbours() != null) {
            neighbours(page, profile.neighbours());
        }
        page.section(
                "Notes",
                profile.notes().stream()
                        .filter(note -> owner == null || !note.equals(KeyProfile.NEEDS_A_DUMP))
                        .toList());
        List<String> cures = Arrays.stream(Neglect.values())
                .filter(kind -> kind.isOver(size, limits))
                .map(StreamAdvice::cure)
                .toList();
        page.section("Next", cures);
        if (!cures.isEmpty() || limits.excess(size) <= 1) {
            return;
        }
        String excess = "This key is " + Units.decimal(limits.excess(size)) + " times the size limit. ";
        if (owner != null) {
            page.heading("Next")
                    .paragraph(excess
                            + (owner.sure() ? "" : "If the library owns it: ")
                            + owner.cure(new KeyId(profile.db(), profile.key())));
        } else if (!type.isSplittable()) {
            page.heading("Next").paragraph(excess + Consequences.smallestCure(type));
        } else if (!profile.notes().contains(KeyProfile.NEEDS_A_DUMP)) {
            page.heading("Next").paragraph(excess + "If none of it can go, split it:");
            page.command(2, splitCommand);
        }
    }

    private static void sizes(Document page, KeyProfile.Contents contents, KeyType type) {
        page.heading("Sizes of " + type.elementNoun() + (type.equals(KeyType.HASH) ? ", name and value together" : ""))
                .paragraph("Smallest " + Units.bytes(contents.smallest()) + ", median " + Units.bytes(contents.median())
                        + ", 90th percentile "
                        + Units.bytes(contents.p90()) + ", 99th " + Units.bytes(contents.p99()) + ", largest "
                        + Units.bytes(contents.largest())
                        + "; " + Units.bytes(contents.bytes()) + " in all.");
        Table table = new Table(">From", ">Below", ">Count", "", ">Bytes", "");
        contents.distribution()
                .forEach(band -> table.row(
                        Units.bytes(band.fromBytes()),
                        Units.bytes(band.toBytes() + 1),
                        Units.count(band.elements()),
                        Table.bar(band.elements(), (double) contents.walked(), BAR),
                        Units.bytes(band.bytes()),
                        Table.bar(band.bytes(), (double) contents.bytes(), BAR)));
        page.table(table);
    }

    private static void members(Document page, KeyProfile.Contents contents, KeyType type) {
        boolean hidden = contents.largestMembers().get(0).name() == null && !type.equals(KeyType.LIST);
        Table largest = new Table(">Size", ">Share", type.isSplittable() ? hidden ? "" : "Name" : "Place");
        // Without their names, members of one size would be the same row again.
        Set<Long> sizes = new HashSet<>();
        contents.largestMembers().stream()
                .filter(member -> !hidden || sizes.add(member.bytes()))
                .forEach(member -> largest.row(
                        Units.bytes(member.bytes()),
                        Units.percent((double) member.bytes() / contents.bytes()),
                        Stream.of(member.index() == null ? null : "index " + member.index(), member.name())
                                .filter(Objects::nonNull)
                                .map(String::valueOf)
                                .collect(Collectors.joining(", id "))));
        page.heading("Largest " + type.elementNoun() + (hidden ? " (--members names them)" : ""))
                .table(largest);
        if (type.isSplittable()) {
            Table patterns = new Table("Pattern", ">Count", ">Bytes");
            contents.patterns()
                    .forEach(row -> patterns.row(row.pattern(), Units.count(row.elements()), Units.bytes(row.bytes())));
            if (contents.unpatterned() > 0) {
                long patterned = contents.patterns().stream()
                        .mapToLong(KeyProfile.MemberPattern::bytes)
                        .sum();
                patterns.row(
                        "(other names)",
                        Units.count(contents.unpatterned()),
                        Units.bytes(contents.bytes() - patterned));
            }
            page.heading("Names of " + type.elementNoun()).table(patterns);
        }
    }

    private static void neighbours(Document page, KeyProfile.Neighbours neighbours) {
        page.heading("Neighbours");
        if (neighbours.keys() == 0) {
            page.paragraph("No other key is in this slot.");
            return;
        }
        String sampled = neighbours.sampled() < neighbours.keys() ? "the first " + neighbours.sampled() : "these";
        int sharing = neighbours.sharingTag();
        page.paragraph("The slot has " + Units.count(neighbours.keys(), "other key") + ". Of " + sampled + ", "
                + (sharing == 0 ? "none is" : sharing + (sharing == 1 ? " is" : " are"))
                + " tied to this key by a tag.");
        Table table = new Table("Key", ">Bytes", "Same tag");
        for (KeyProfile.Neighbour other : neighbours.largest()) {
            String bytes = other.bytes() == null ? null : "~" + Units.bytes(other.bytes());
            table.row(other.key(), bytes, other.sharesTag() ? "yes" : "no");
        }
        page.table(table);
    }
}
