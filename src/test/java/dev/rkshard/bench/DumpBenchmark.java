package dev.rkshard.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.base.Units;
import dev.rkshard.json.ReportJson;
import dev.rkshard.support.Program;
import dev.rkshard.support.Run;
import dev.rkshard.support.Standalone;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Scans of dumps against redis-check-rdb, and in a small heap. */
final class DumpBenchmark {
    private static final int KEYS = 8_000_000;
    private static final double MOST_OF_THE_PEER = 0.6;
    private static final Map<String, String> SMALL_HEAP = Map.of("JAVA_OPTS", "-Xmx64m");

    private DumpBenchmark() {}

    static void run() throws IOException {
        oneLargeDump();
        tenTimesTheKeys();
    }

    private static void oneLargeDump() {
        try (Standalone server = new Standalone()) {
            ScanBenchmark.loadMixed(KEYS, server::load);
            server.client().save();
            double ratio = compare(
                    "One dump of " + Units.count(KEYS, "key"),
                    List.of(server.server().folder().resolve("dump.rdb")));
            Bench.target("one dump in " + MOST_OF_THE_PEER + " of redis-check-rdb's time", ratio <= MOST_OF_THE_PEER);
        }
    }

    /** Returns rkshard's time as a share of the peer's, which reads the files in turn. */
    static double compare(String what, List<Path> files) {
        List<Trial> ours = new ArrayList<>();
        List<Trial> peer = new ArrayList<>();
        for (int run = 0; run < Bench.RUNS; run++) {
            ours.add(Trial.offline(SMALL_HEAP, List.of(Run.words(Program.LAUNCHER, "scan", "--rdb", files))));
            peer.add(Trial.offline(
                    Map.of(),
                    files.stream()
                            .map(file -> Run.words("redis-check-rdb", file))
                            .toList()));
        }
        double ratio = Trial.median(ours).wallSeconds() / Trial.median(peer).wallSeconds();
        Bench.say(
                "%s, %s, 64 MB heap: rkshard %.2f s in %.0f MiB, redis-check-rdb %.2f s; ratio %.2f",
                what,
                Units.bytes(
                        files.stream().mapToLong(file -> file.toFile().length()).sum()),
                Trial.median(ours).wallSeconds(),
                Trial.median(ours).clientMebibytes(),
                Trial.median(peer).wallSeconds(),
                ratio);
        return ratio;
    }

    /** A server would need 8 GB for so many, so the dump is written directly: strings, half of them with a tag each. */
    private static void tenTimesTheKeys() throws IOException {
        int keys = 10 * KEYS;
        Path dump = Files.createTempFile("rkshard-bench-", ".rdb");
        Path report = Files.createTempFile("rkshard-bench-", ".json");
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(dump), 1 << 20)) {
                out.write("REDIS0010".getBytes(ISO_8859_1));
                for (int i = 0; i < keys; i++) {
                    String name = i % 2 == 0 ? "order:{o-" + i + "}:status" : "user:" + i + ":name";
                    out.write(("\0" + (char) name.length() + name + "\4paid").getBytes(ISO_8859_1));
                }
                out.write(("\377" + "\0".repeat(Long.BYTES)).getBytes(ISO_8859_1));
            }
            Trial scan = Trial.offline(
                    SMALL_HEAP, List.of(Run.words(Program.LAUNCHER, "scan", "--rdb", dump, "--output", report)));
            Bench.say(
                    "One dump of %s, %s, 64 MB heap: %.1f s in %.0f MiB (one run)",
                    Units.count(keys, "key"),
                    Units.bytes(Files.size(dump)),
                    scan.wallSeconds(),
                    scan.clientMebibytes());
            Bench.target(
                    "every key of the large dump counted",
                    Long.valueOf(keys)
                            .equals(ReportJson.read(report).survey().totals().keys()));
        } finally {
            Files.delete(dump);
            Files.delete(report);
        }
    }
}
