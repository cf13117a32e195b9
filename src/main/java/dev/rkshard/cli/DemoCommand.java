package dev.rkshard.cli;

import dev.rkshard.base.ExitCode;
import dev.rkshard.cli.options.GateOptions;
import dev.rkshard.cli.options.HeatOptions;
import dev.rkshard.cli.options.LimitOptions;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.options.VerboseOption;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.demo.LocalCluster;
import dev.rkshard.demo.LocalServer;
import dev.rkshard.demo.Shop;
import dev.rkshard.demo.ShopTraffic;
import dev.rkshard.gate.Gate;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.ConnectionSettings;
import dev.rkshard.report.output.Format;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Start a throwaway cluster, load a shop, drive traffic and scan it.",
        footer = {"%nExamples:", "  rkshard demo", "  rkshard demo --traffic hot-sku --keep"})
final class DemoCommand extends Subcommand {
    private static final int MASTERS = 3;
    private static final Duration BEFORE_SAMPLING = Duration.ofSeconds(1);

    @Option(
            names = "--traffic",
            paramLabel = "spread|hot-sku|mixed|costly",
            description =
                    "Ordinary orders, one product that takes most requests, some of each, or a costly command behind a decoy. Default: mixed.")
    ShopTraffic.Mix mix = ShopTraffic.Mix.MIXED;

    @Option(
            names = "--keep",
            description = "Keep the cluster and its traffic running after the report, until Ctrl-C or for an hour.")
    boolean keep;

    @Mixin
    HeatOptions heat = new HeatOptions();

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_REPORTS);

    @Mixin
    VerboseOption verbose = new VerboseOption();

    @Mixin
    RedactOptions redaction = new RedactOptions();

    @Mixin
    GateOptions gate = new GateOptions();

    @Mixin
    LimitOptions limits = new LimitOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        Path program = LocalServer.findProgram(invocation.environment());
        ScanCommand scan = scanCommand();
        Gate gate = scan.prepare(invocation);
        invocation.say("Starting " + MASTERS + " masters on loopback...");
        try (LocalCluster local = LocalCluster.start(
                        new LocalCluster.StartOptions(program, MASTERS, 0, List.of(), ConnectionSettings::plain),
                        invocation.cancellation());
                Cluster cluster = Cluster.connect(local.settings(), invocation.cancellation())) {
            invocation.say("Loading the shop...");
            Shop.load(cluster);
            String seed = local.servers().get(0).address().toString();
            invocation.workspace().setTarget(new Workspace.Target(local.settings(), List.of("--cluster", seed)));
            try (ShopTraffic traffic = new ShopTraffic(cluster, mix)) {
                // The keys are read sooner once the rush is over.
                traffic.rush(heat.window.plus(BEFORE_SAMPLING));
                ExitCode exitCode = scan.scan(invocation, gate);
                if (keep) {
                    traffic.rush(ShopTraffic.LONGEST_RUN);
                    invocation.say(
                            "The cluster stays up until Ctrl-C. In another terminal, try: rkshard watch --cluster "
                                    + seed);
                    invocation.cancellation().sleep(ShopTraffic.LONGEST_RUN);
                } else {
                    invocation.say(
                            "The demo cluster is gone. To try the commands above on it, run the demo with --keep.");
                }
                return exitCode;
            }
        }
    }

    private ScanCommand scanCommand() {
        ScanCommand scan = new ScanCommand();
        scan.source.heat = heat;
        scan.output = output;
        scan.verbose = verbose;
        scan.redaction = redaction;
        scan.gateOptions = gate;
        scan.limits = limits;
        return scan;
    }
}
