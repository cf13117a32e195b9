package dev.rkshard.scan;

import dev.rkshard.memory.StreamBytes;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.scan.streams.StreamProbe;
import java.util.Iterator;
import java.util.List;

/** Asks the streams of a scan about their groups, if they are large enough to matter and may be touched. */
final class StreamQuestions {
    private final KeyLengths lengths;
    private final StreamProbe probe = new StreamProbe();

    StreamQuestions(KeyLengths lengths) {
        this.lengths = lengths;
    }

    /** It comes last, since it replaces the server's figure for their bytes. */
    void addGroups(List<Measurement> keys) {
        List<Measurement> streams = keys.stream()
                .filter(key -> key.isMeasurable()
                        && KeyType.STREAM.equals(key.size.type())
                        && key.size.weight() >= StreamBytes.NOTABLE)
                .toList();
        if (streams.isEmpty()) {
            return;
        }
        ScannedNode node = lengths.node();
        lengths.touches().decide(streams, node);
        ask(node, streams.stream().filter(key -> !key.isSpared()).toList());
        List<Measurement> spared =
                streams.stream().filter(Measurement::isSpared).toList();
        Replicas replicas = lengths.replicas();
        if (!spared.isEmpty() && replicas != null) {
            replicas.ask(node.db(), replica -> ask(replica, spared));
        }
        for (Measurement key : streams) {
            key.groupsUnasked = key.size.groups() == null && (key.isSpared() || probe.isDenied());
            if (key.groupsUnasked) {
                key.size = key.size.withBytes(key.size.weight(), false);
            }
            // A closer look would only bring the server's figure back.
            key.resampled &= key.size.groups() == null;
        }
    }

    private boolean ask(ScannedNode at, List<Measurement> streams) {
        boolean keepsSizes = at.info.has(ServerFacts.KEEPS_SIZES);
        List<StreamProbe.Asked> asked = streams.stream()
                .map(key -> new StreamProbe.Asked(key.name, key.size, !keepsSizes && !key.resampled))
                .toList();
        Iterator<KeySize> sizes = probe.describe(at.pacer, at.info, asked).iterator();
        streams.forEach(key -> key.size = sizes.next());
        return true;
    }
}
