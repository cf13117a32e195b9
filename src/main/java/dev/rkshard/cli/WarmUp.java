package dev.rkshard.cli;

import dev.rkshard.model.Cancellation;
import dev.rkshard.model.Heat;
import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeySample;
import dev.rkshard.model.KeySize;
import dev.rkshard.model.KeyType;
import dev.rkshard.model.Limits;
import dev.rkshard.model.Parallel;
import dev.rkshard.model.Rates;
import dev.rkshard.model.Report;
import dev.rkshard.model.Scope;
import dev.rkshard.model.ShardStats;
import dev.rkshard.model.SlotSet;
import dev.rkshard.model.Source;
import dev.rkshard.model.Survey;
import dev.rkshard.model.Units;
import dev.rkshard.report.ReportFormat;
import dev.rkshard.tally.KeyspaceSummary;
import dev.rkshard.tally.Tally;
import dev.rkshard.tally.TallySettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Exercises start-up and reporting without a server, so that the launcher can archive the classes that they load. */
public final class WarmUp {
    private static final List<String> PRELOADED =
            List.of("dev/rkshard/", "redis/clients/jedis/Protocol", "redis/clients/jedis/util/Redis");

    private WarmUp() {}

    /** The argument is the jar. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Invocation invocation = new Invocation(
                InputStream.nullInputStream(),
                nowhere,
                nowhere,
                Map.of(),
                Invocation.Terminals.NONE,
                new Cancellation(),
                new Workspace());
        for (String line : List.of("slot a{b} c", "scan --max-load 100 --heat off --format json", "--help")) {
            Cli.run(invocation, line.split(" ", -1));
        }
        Report report =
                Reports.of(Parallel.map(List.of("shard"), 1, WarmUp::survey).get(0));
        ReportFormat.TEXT.write(report, nowhere, false);
        ReportFormat.JSON.write(report, nowhere, false);
        try (java.util.jar.JarFile jar = new java.util.jar.JarFile(arguments[0])) {
            for (String name : jar.stream().map(java.util.jar.JarEntry::getName).toList()) {
                if (name.endsWith(".class") && PRELOADED.stream().anyMatch(name::startsWith)) {
                    Class.forName(
                            name.substring(0, name.length() - ".class".length()).replace('/', '.'),
                            false,
                            WarmUp.class.getClassLoader());
                }
            }
        }
    }

    private static Survey survey(String shard) {
        Tally tally = new Tally(shard, TallySettings.DEFAULT, 1);
        for (int i = 0; i < 200; i++) {
            KeyName key = KeyName.utf8(i < 2 ? "big:" + i : "a:{b}:{c-" + i + "}");
            tally.add(
                    new KeySample(
                            key,
                            0,
                            key.slot(),
                            new KeySize(KeyType.HASH, (i < 2 ? 40 : 1) * Units.MIB, true, 1L, KeySize.NO_TTL),
                            KeySample.UNKNOWN,
                            KeySample.UNKNOWN),
                    1);
        }
        ShardStats stats = new ShardStats(
                shard,
                ShardStats.Status.COMPLETE,
                tally.keys(),
                tally.bytes(),
                ShardStats.Server.UNKNOWN,
                Rates.UNKNOWN,
                null,
                SlotSet.ALL,
                ShardStats.Coverage.NONE,
                null);
        return new Survey(
                Instant.now(),
                0,
                new Source(Source.Kind.LIVE, true, List.of()),
                Scope.ALL,
                Limits.DEFAULT,
                List.of(),
                List.of(),
                List.of(stats),
                Heat.NOT_MEASURED,
                KeyspaceSummary.of(List.of(tally), TallySettings.DEFAULT));
    }
}
