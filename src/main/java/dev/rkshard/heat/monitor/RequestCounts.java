package dev.rkshard.heat.monitor;

import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.tally.HeavyHitters;

/** Sampled requests to one key, tag, slot or shard. */
final class RequestCounts extends HeavyHitters.Entry {
    /** The first key that was counted here. */
    final KeyName example;

    final int slot;
    private long reads;
    private long writes;
    private long writeBytes;
    private long wholeReads;

    RequestCounts(KeyAccess first) {
        example = first.key().abbreviated();
        slot = first.slot();
    }

    void add(KeyAccess use) {
        reads += use.write() ? 0 : 1;
        writes += use.write() ? 1 : 0;
        writeBytes += use.writeBytes();
        wholeReads += use.whole() ? 1 : 0;
    }

    @Override
    public long weight() {
        return reads + writes;
    }

    Rates rates(SampleScale scale) {
        double perSec = scale.perSec();
        double error = 1.96 * Math.sqrt(weight() * Math.max(0, 1 - scale.sampledShare() * scale.shareOfWindow()))
                + weight() * scale.doubt()
                + missedAtMost();
        return new Rates(weight() * perSec, error * perSec, reads * perSec, writes * perSec, writeBytes * perSec, null);
    }

    Figures figures(SampleScale scale) {
        return Figures.NONE.with(Figure.WHOLE_READS_PER_SEC, wholeReads * scale.perSec());
    }
}
