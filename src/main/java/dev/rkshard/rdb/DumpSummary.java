package dev.rkshard.rdb;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Source;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.rdb.format.DumpHeader;
import dev.rkshard.tally.KeyspaceSummary;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Makes a survey of the dumps that were read and placed. */
record DumpSummary(DumpSettings settings, Scope scope, Placement placement) {
    private static final String NO_DUMP = "no dump of this master was given";

    Survey survey(List<String> copyNotes, double seconds) {
        List<ShardStats> shards = new ArrayList<>();
        placement.placed().forEach(one -> shards.add(shard(one)));
        placement.absent().stream()
                .filter(node -> !node.slots().intersection(scope.slots()).isEmpty())
                .forEach(node -> shards.add(absentShard(node)));
        shards.sort(Comparator.comparing(ShardStats::slotRanges, Placement.BY_FIRST_SLOT));
        List<String> notes = new ArrayList<>(copyNotes);
        notes.addAll(placement.notes());
        notes.addAll(new DumpNotes(placement.dumps()).all(settings.allocator()));
        Instant madeAt = placement.dumps().stream()
                .map(ScannedDump::madeAt)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .orElseGet(Instant::now);
        return new Survey(
                madeAt.truncatedTo(ChronoUnit.SECONDS),
                seconds,
                new Source(Source.Kind.RDB, placement.cluster(), settings.arguments(), settings.captures()),
                scope,
                settings.tally().limits(),
                gaps(shards),
                notes,
                shards,
                heat(),
                KeyspaceSummary.of(
                        placement.dumps().stream().map(dump -> dump.tally).toList(), settings.tally()));
    }

    private ShardStats shard(Placement.PlacedDump one) {
        ScannedDump dump = one.dump();
        DumpHeader header = dump.header;
        String nodeId = one.node() == null ? null : one.node().master().id();
        ServerBuild build = header == null ? null : header.build(settings.allocator());
        return new ShardStats(
                dump.file.name(),
                dump.unread() == null ? ShardStats.Status.COMPLETE : ShardStats.Status.PARTIAL,
                header == null ? null : dump.tally.keys(),
                header == null ? null : dump.tally.bytes(),
                new ShardStats.Server(nodeId, build, header == null ? null : header.usedMemory(), null, null),
                Rates.UNKNOWN,
                null,
                one.slots(),
                coverage(dump),
                dump.unread());
    }

    private static ShardStats.Coverage coverage(ScannedDump dump) {
        boolean dated = dump.header != null && dump.header.madeAt() != null;
        return new ShardStats.Coverage(
                null,
                null,
                null,
                null,
                0,
                dump.strandedKeys,
                SlotSet.of(dump.strandedSlots),
                dated ? dump.expiredKeys : null,
                dated ? dump.expiredBytes : null,
                null,
                null,
                null);
    }

    private static ShardStats absentShard(Topology.Shard node) {
        return new ShardStats(
                node.name(),
                ShardStats.Status.UNREACHABLE,
                null,
                null,
                new ShardStats.Server(node.master().id(), null, null, null, null),
                Rates.UNKNOWN,
                null,
                node.slots(),
                ShardStats.Coverage.NONE,
                NO_DUMP);
    }

    private List<String> gaps(List<ShardStats> shards) {
        List<String> gaps = new ArrayList<>();
        for (ShardStats shard : shards) {
            if (shard.status() == ShardStats.Status.UNREACHABLE) {
                gaps.add(shard.shard() + " (slots " + shard.slotRanges().brief() + "): " + NO_DUMP + ".");
            } else if (shard.status() == ShardStats.Status.PARTIAL) {
                gaps.add(shard.shard() + ": " + shard.problem() + ".");
            }
        }
        if (placement.dumps().stream().allMatch(dump -> dump.complete)) {
            SlotSet missing = placement.missing().intersection(scope.slots());
            // The keys of a server that has not rewritten its append-only file are all in the commands.
            boolean unplaced = placement.dumps().stream()
                    .anyMatch(
                            dump -> dump.unread() != null && dump.sketch.slots().isEmpty());
            if (!missing.isEmpty() && !unplaced) {
                gaps.add(
                        settings.nodes() != null
                                ? "Slots " + missing.brief() + " have no owner."
                                : "A shard is missing: no dump has a key in slots " + missing.brief()
                                        + ". Add its dump, or choose the shards that you have with --shard FILE.");
            }
            gaps.addAll(doubtfulCounts());
        }
        return gaps;
    }

    private List<String> doubtfulCounts() {
        List<String> gaps = new ArrayList<>();
        SlotSet seen = SlotSet.NONE;
        for (Placement.PlacedDump one : placement.placed()) {
            String name = one.dump().file.name();
            SlotSet counted = one.dump().countedSlots();
            SlotSet foreign = counted.minus(one.allowed());
            SlotSet twice = counted.intersection(seen).minus(foreign);
            seen = seen.union(counted.minus(foreign));
            if (!foreign.isEmpty()) {
                gaps.add(name + " has keys in slots " + foreign.brief()
                        + ", which it does not own. They are counted, since a pipe cannot be read again without them.");
            }
            if (!twice.isEmpty()) {
                gaps.add("Slots " + twice.brief() + " have keys in " + name
                        + " and in another dump, so keys may be counted twice: "
                        + (settings.nodes() == null
                                ? "they are stranded or being moved. --nodes tells which."
                                : "they were being moved."));
            }
            long commands = requireNonNull(one.dump().header).inlineCommands;
            if (commands > 0) {
                gaps.add(name + " also holds " + Units.count(commands, "command") + ", whose changes are not counted.");
            }
        }
        return gaps;
    }

    private Heat heat() {
        List<Heat.Source> sources = placement.dumps().stream()
                .filter(dump -> settings.withLfu() && dump.tally.keys() > 0)
                .map(dump -> dump.hasLfu
                        ? Heat.Source.used(Heat.Kind.LFU, dump.file.name(), dump.file.name())
                        : Heat.Source.unused(
                                Heat.Kind.LFU, dump.file.name(), dump.file.name(), "the eviction policy was not LFU"))
                .toList();
        return new Heat(sources.stream().anyMatch(Heat.Source::used), null, sources, List.of());
    }

    /** A key that was not seen is absent only if its shard was read to the end. */
    List<KeyStats> wantedKeys() {
        List<KeyStats> stats = new ArrayList<>();
        for (KeyId id : settings.wanted()) {
            int slot = id.key().slot();
            placement.placed().stream()
                    .filter(one -> one.dump().watched.containsKey(id)
                            || (one.dump().unread() == null
                                    && one.slots().contains(slot)
                                    && scope.includes(id.key(), slot)))
                    .map(Placement.PlacedDump::dump)
                    .max(Comparator.comparing(dump -> dump.watched.containsKey(id)))
                    .ifPresent(dump -> {
                        KeySample sample = dump.watched.getOrDefault(id, KeySample.of(id));
                        stats.add(KeyStats.of(sample, dump.file.name(), null, dump.watched.containsKey(id)));
                    });
        }
        return stats;
    }
}
