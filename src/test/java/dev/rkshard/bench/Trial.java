package dev.rkshard.bench;

import dev.rkshard.base.Cancellation;
import dev.rkshard.support.Await;
import dev.rkshard.support.Program;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import redis.clients.jedis.Jedis;

/**
 * One measured run of some programs against a cluster.
 *
 * @param clientMebibytes the peak resident memory of the programs that ran at once
 * @param busiestSecondPercent the most that any master's main thread worked in any second
 */
record Trial(
        double wallSeconds,
        double serverSeconds,
        double clientMebibytes,
        double bystanderMillis,
        double busiestSecondPercent,
        double slowCommands) {
    /** Runs the stages one after another, and the commands within a stage at once. */
    static Trial run(TestCluster cluster, Map<String, String> environment, List<List<List<String>>> stages) {
        return measure(cluster, () -> stages.stream()
                .mapToDouble(stage -> runAtOnce(environment, stage))
                .max()
                .orElseThrow());
    }

    /** The work returns its peak memory. */
    static Trial measure(TestCluster cluster, Supplier<Double> work) {
        cluster.forEachMaster(Jedis::slowlogReset);
        Cancellation done = new Cancellation();
        CompletableFuture<Double> bystander = Await.inBackground(() -> bystanderP99(cluster, done));
        CompletableFuture<Double> busiest = Await.inBackground(() -> busiestSecond(cluster, done));
        double cpuBefore = serverSeconds(cluster);
        long start = System.nanoTime();
        double memory = work.get();
        double wall = (System.nanoTime() - start) / 1e9;
        double cpu = serverSeconds(cluster) - cpuBefore;
        done.cancel();
        return new Trial(
                wall,
                cpu,
                memory,
                bystander.join(),
                busiest.join(),
                IntStream.range(0, 3)
                        .mapToLong(i -> cluster.node(i).slowlogLen())
                        .sum());
    }

    /** For programs that use no server. */
    static Trial offline(Map<String, String> environment, List<List<String>> inTurn) {
        long start = System.nanoTime();
        double memory = inTurn.stream()
                .mapToDouble(command -> runAtOnce(environment, List.of(command)))
                .max()
                .orElseThrow();
        return new Trial((System.nanoTime() - start) / 1e9, 0, memory, 0, 0, 0);
    }

    static Trial median(int runs, Supplier<Trial> trial) {
        return median(Stream.generate(trial).limit(runs).toList());
    }

    /** The medians, but the worst of the runs for the two figures that are promises. */
    static Trial median(List<Trial> trials) {
        return new Trial(
                median(trials, Trial::wallSeconds),
                median(trials, Trial::serverSeconds),
                median(trials, Trial::clientMebibytes),
                median(trials, Trial::bystanderMillis),
                trials.stream().mapToDouble(Trial::busiestSecondPercent).max().orElseThrow(),
                trials.stream().mapToDouble(Trial::slowCommands).max().orElseThrow());
    }

    static <T> double median(List<T> items, ToDoubleFunction<T> figure) {
        return items.stream().mapToDouble(figure).sorted().toArray()[items.size() / 2];
    }

    void print(String name) {
        Bench.say(
                "%-58s %6.2f s  server CPU %6.2f s  client %4.0f MiB  bystander p99 %5.2f ms  busiest second %3.0f%%  slow %.0f",
                name, wallSeconds, serverSeconds, clientMebibytes, bystanderMillis, busiestSecondPercent, slowCommands);
    }

    void compare(String name, Trial peer) {
        Bench.say(
                "  against %s: %.2f times as fast, with %.2f of the server CPU, %.1f of the memory and %.1f of the p99",
                name,
                peer.wallSeconds / wallSeconds,
                serverSeconds / peer.serverSeconds,
                clientMebibytes / peer.clientMebibytes,
                bystanderMillis / peer.bystanderMillis);
    }

    /** Returns the sum of the programs' peak resident memory. */
    static double runAtOnce(Map<String, String> environment, List<List<String>> commands) {
        List<Program> programs = commands.stream()
                .map(command -> Program.command(environment, command))
                .toList();
        try {
            double[] peaks = new double[programs.size()];
            Cancellation ended = new Cancellation();
            CompletableFuture<Void> exits = CompletableFuture.allOf(programs.stream()
                            .map(program -> program.process().onExit())
                            .toArray(CompletableFuture[]::new))
                    .thenRun(ended::cancel);
            while (ended.sleep(Duration.ofMillis(100))) {
                Arrays.setAll(
                        peaks,
                        i -> Math.max(
                                peaks[i],
                                peakMebibytes(programs.get(i).process().pid())));
            }
            exits.join();
            programs.stream()
                    .filter(program -> program.process().exitValue() != 0)
                    .forEach(program -> program.finish().expect(0));
            return Arrays.stream(peaks).sum();
        } finally {
            programs.forEach(Program::close);
        }
    }

    private static double peakMebibytes(long pid) {
        try {
            return field(Files.readString(Path.of("/proc/" + pid + "/status")), "VmHWM") / 1024;
        } catch (IOException ended) {
            return 0;
        }
    }

    /** A client that sends a PING to the first master every two milliseconds. */
    private static double bystanderP99(TestCluster cluster, Cancellation done) {
        Histogram nanos = new Histogram(3);
        try (Jedis client = cluster.connect(0)) {
            while (done.sleep(Duration.ofMillis(2))) {
                long start = System.nanoTime();
                client.ping();
                nanos.recordValue(System.nanoTime() - start);
            }
        }
        return nanos.getValueAtPercentile(99) / 1e6;
    }

    private static double busiestSecond(TestCluster cluster, Cancellation done) {
        List<Jedis> masters = IntStream.range(0, 3).mapToObj(cluster::connect).toList();
        List<List<double[]>> readings = new ArrayList<>();
        double busiest = 0;
        do {
            readings.add(masters.stream()
                    .map(master -> new double[] {mainThreadSeconds(master), System.nanoTime() / 1e9})
                    .toList());
            for (int i = 0; readings.size() > 4 && i < masters.size(); i++) {
                double[] now = readings.get(readings.size() - 1).get(i);
                double[] secondAgo = readings.get(readings.size() - 5).get(i);
                busiest = Math.max(busiest, 100 * (now[0] - secondAgo[0]) / (now[1] - secondAgo[1]));
            }
        } while (done.sleep(Duration.ofMillis(250)));
        masters.forEach(Jedis::close);
        return busiest;
    }

    private static double serverSeconds(TestCluster cluster) {
        return IntStream.range(0, 3)
                .mapToDouble(i -> mainThreadSeconds(cluster.node(i)))
                .sum();
    }

    private static double mainThreadSeconds(Jedis master) {
        String info = master.info("cpu");
        return field(info, "used_cpu_sys_main_thread") + field(info, "used_cpu_user_main_thread");
    }

    private static double field(String text, String name) {
        Matcher match = Pattern.compile(name + ":\\s*([\\d.]+)").matcher(text);
        return match.find() ? Double.parseDouble(match.group(1)) : 0;
    }
}
