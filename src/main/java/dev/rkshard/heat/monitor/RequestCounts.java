package dev.rkshard.heat.monitor;

import static java.util.Objects.requireNonNullElseGet;

import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.KeyUsage;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.tally.Frequent;
import dev.rkshard.tally.HeavyHitters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sampled requests to one key, tag, slot or shard. */
final class RequestCounts extends HeavyHitters.Entry {
    /** Fewer requests in a second do not tell its rate. */
    private static final int TELLING_REQUESTS = 50;
    /** Only a key that has come this often has its commands and partners counted, which keeps the many rare ones small. */
    private static final int FREQUENT = 4;

    private static final int MOST_COMMANDS = 4;

    /** The first key that was counted here. */
    final KeyName example;

    final int slot;
    private long reads;
    private long writes;
    private long writeBytes;
    private long wholeReads;

    private final String firstCommand;
    private boolean coordinated;
    private @Nullable Frequent<String> commands;
    private @Nullable Frequent<KeyName> partners;
    private int second;
    private long inSecond;
    private double peak;

    RequestCounts(KeyAccess first) {
        example = first.key().abbreviated();
        slot = first.slot();
        firstCommand = first.command();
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

    /** Adds what is kept of a single key. The list has the worth of a request in each second that has ended. */
    void addOfKey(KeyAccess use, List<Double> seconds) {
        coordinated |= use.coordinated();
        if (weight() >= FREQUENT) {
            commands = requireNonNullElseGet(commands, () -> new Frequent<>(MOST_COMMANDS));
            commands.add(use.command());
        }
        if (second < seconds.size()) {
            peak = peak(seconds);
            second = seconds.size();
            inSecond = 0;
        }
        inSecond++;
    }

    void usedWith(List<KeyName> keys) {
        if (weight() >= FREQUENT) {
            partners = requireNonNullElseGet(partners, () -> new Frequent<>(TrafficTally.KEYS_PER_GROUP));
            keys.stream().filter(key -> !key.equals(example)).forEach(partners::add);
        }
    }

    private double peak(List<Double> seconds) {
        return second < seconds.size() && inSecond >= TELLING_REQUESTS
                ? Math.max(peak, (double) inSecond * seconds.get(second))
                : peak;
    }

    Figures figures(SampleScale scale, List<Double> seconds) {
        return Figures.NONE
                .with(Figure.WHOLE_READS_PER_SEC, (double) wholeReads * scale.perSec())
                .with(Figure.PEAK_OPS_PER_SEC, Math.max(peak(seconds), (double) weight() * scale.perSec()));
    }

    KeyUsage usage() {
        List<String> names = commands == null ? List.of() : commands.atLeast(1);
        return new KeyUsage(
                (names.isEmpty() ? List.of(firstCommand) : names)
                        .stream().map(CommandTable::shown).toList(),
                coordinated,
                // A transaction may use a key several times.
                partners == null ? List.of() : partners.atLeast(Math.max(2, (double) (weight() - FREQUENT) / 4)));
    }
}
