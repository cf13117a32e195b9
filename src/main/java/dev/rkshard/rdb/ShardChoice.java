package dev.rkshard.rdb;

import dev.rkshard.base.Failure;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shards that --shard names: by their files, or by their nodes where those are known. */
final class ShardChoice {
    private final DumpSettings settings;
    private final List<DumpFile> files = new ArrayList<>();
    private final List<Topology.Shard> nodes = new ArrayList<>();

    ShardChoice(DumpSettings settings) {
        this.settings = settings;
        settings.shards().forEach(name -> choose(name.strip()));
    }

    private void choose(String name) {
        List<DumpFile> named = settings.files().stream()
                .filter(file -> file.name().equals(name) || file.label().equals(name))
                .toList();
        List<Topology.Shard> masters = settings.nodes() == null
                ? List.of()
                : settings.nodes().topology().shards();
        List<Topology.Shard> addressed = masters.stream()
                .filter(shard -> shard.nodes().stream()
                        .anyMatch(node -> node.id().equalsIgnoreCase(name)
                                || node.address().toString().equalsIgnoreCase(name)))
                .toList();
        if (named.isEmpty() && addressed.isEmpty()) {
            throw Failure.usage("There is no shard " + name + ". The dumps are "
                    + settings.files().stream().map(DumpFile::name).collect(Collectors.joining(", "))
                    + (masters.isEmpty() ? "; an address needs --nodes." : "."));
        }
        files.addAll(named);
        nodes.addAll(addressed);
    }

    /** Which file is a node's shows only once it has been read. */
    List<DumpFile> filesToRead() {
        return files.isEmpty() || !nodes.isEmpty()
                ? settings.files()
                : settings.files().stream().filter(files::contains).toList();
    }

    Scope scope(Placement placement) {
        if (settings.shards().isEmpty()) {
            return settings.scope();
        }
        Stream<SlotSet> ofFiles = placement.placed().stream()
                .filter(one -> files.contains(one.dump().file))
                .map(Placement.PlacedDump::slots);
        SlotSet chosen = Stream.concat(nodes.stream().map(Topology.Shard::slots), ofFiles)
                .reduce(SlotSet.NONE, SlotSet::union)
                .intersection(settings.scope().slots());
        if (chosen.isEmpty()) {
            throw Failure.usage("The chosen shards own none of the slots in scope.");
        }
        return new Scope(settings.scope().match(), chosen);
    }
}
