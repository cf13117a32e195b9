package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.files.TextFile;
import dev.rkshard.heat.source.ClientDirectory;
import dev.rkshard.heat.source.CommandTable;
import dev.rkshard.heat.source.TrafficBuilder;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.model.traffic.Traffic;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads captures made with {@code redis-cli monitor}, one for each node. */
public final class MonitorLog {
    /** A file with this many bytes and no readable line is refused without reading on. */
    private static final long PATIENCE_BYTES = 4 * Units.MIB;

    private static final Pattern STAMP = Pattern.compile("\\W{0,8}\\d+\\.\\d+ \\[");

    private final Path file;
    private final TrafficTally tally;
    private final RequestAssembler assembler;
    private long lines;
    private long unreadableLines;
    private long firstMicros = Long.MAX_VALUE;
    private long secondStart;
    private long lastMicros = Long.MIN_VALUE;

    private MonitorLog(Path file, CommandTable commands, Scope scope, int files) {
        this.file = file;
        this.tally = new TrafficTally(scope, files);
        this.assembler = new RequestAssembler(commands, tally, new ClientDirectory(), false);
    }

    /** What one file shows of its node. */
    public record Capture(Path file, Instant startedAt, SlotSet usedSlots) {}

    public static Traffic read(
            List<Path> files,
            Scope scope,
            Map<String, SlotSet> slotsByShard,
            Cancellation cancellation,
            Consumer<Capture> captures) {
        CommandTable commands = CommandTable.builtIn();
        TrafficBuilder traffic = new TrafficBuilder();
        double longest = 0;
        for (Path file : files) {
            MonitorLog log = new MonitorLog(file, commands, scope, files.size());
            log.parse(cancellation);
            longest = Math.max(longest, log.seconds());
            log.addTo(traffic, slotsByShard);
            captures.accept(new Capture(
                    file, Instant.ofEpochSecond(log.firstMicros / 1_000_000), SlotSet.of(log.tally.usedSlots)));
        }
        return byShard(traffic.build(longest), slotsByShard);
    }

    /** Sums captured traffic by shard. One that no capture has a request for is left unknown, rather than idle. */
    public static Traffic byShard(Traffic traffic, Map<String, SlotSet> slotsByShard) {
        Map<String, Traffic.Shard> shards = new LinkedHashMap<>();
        slotsByShard.forEach((shard, slots) -> traffic.slots().entrySet().stream()
                .filter(slot -> slots.contains(slot.getKey()))
                .map(Map.Entry::getValue)
                .reduce(Rates::plus)
                .ifPresent(rates -> shards.put(shard, new Traffic.Shard(rates, null, true))));
        return new Traffic(
                traffic.heat(),
                shards,
                traffic.slots(),
                traffic.slotUsage(),
                traffic.keys(),
                traffic.tags(),
                traffic.requests(),
                traffic.groups(),
                traffic.slowCommands(),
                traffic.work());
    }

    private void parse(Cancellation cancellation) {
        TextFile.of(file, "a capture of MONITOR").read(in -> parse(in, cancellation));
        if (lines == 0) {
            throw Failure.usage(
                    file
                            + " holds no line of MONITOR output, such as 1700000000.806044 [0 10.0.0.5:5930] \"GET\" \"k\". It must be text, plain or gzip.");
        }
        if (lastMicros - firstMicros < 1000) {
            throw Failure.usage(
                    file + " spans less than a millisecond, which gives no rates. Capture for a few seconds.");
        }
    }

    /** Returns how many bytes it read. */
    private long parse(InputStream in, Cancellation cancellation) throws IOException {
        LineSplitter splitter = new LineSplitter(this::line);
        byte[] chunk = new byte[64 * 1024];
        long total = 0;
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            cancellation.throwIfCancelled();
            splitter.feed(chunk, count);
            total += count;
            // The first request may itself be longer than that.
            if (lines == 0 && total >= PATIENCE_BYTES && !splitter.openLineStartsWith(STAMP)) {
                break;
            }
        }
        splitter.endLine();
        assembler.endOfBurst();
        tally.endSecond(1);
        return total;
    }

    private void line(byte[] bytes, int length, long fullLength) {
        MonitorLine line = MonitorLine.parse(bytes, length, fullLength);
        if (line != null) {
            lines++;
            firstMicros = Math.min(firstMicros, line.micros());
            lastMicros = Math.max(lastMicros, line.micros());
            if (line.micros() - secondStart >= 1_000_000) {
                tally.endSecond(1);
                secondStart = line.micros();
            }
            assembler.add(line);
        } else if (!new String(bytes, 0, length, UTF_8).matches("\\s*(OK)?\\s*")) {
            unreadableLines++;
        }
    }

    private double seconds() {
        return (lastMicros - firstMicros) / 1e6;
    }

    private void addTo(TrafficBuilder traffic, Map<String, SlotSet> slotsByShard) {
        tally.addTo(traffic, new SampleScale(seconds(), 1, 0, 1), true);
        List<String> seen = slotsByShard.entrySet().stream()
                .filter(shard -> tally.usedAny(shard.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        traffic.add(new Heat.Source(
                Heat.Kind.MONITOR_LOG,
                String.join(", ", seen),
                Printable.of(String.valueOf(file.getFileName())),
                true,
                tally.requests(),
                1.0,
                unreadableLines == 0 ? null : Units.count(unreadableLines, "line") + " could not be read"));
    }
}
