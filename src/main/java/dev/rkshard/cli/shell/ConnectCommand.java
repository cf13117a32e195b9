package dev.rkshard.cli.shell;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Units;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.findings.Report;
import dev.rkshard.redis.Cluster;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "connect",
        description = "Choose the cluster that later commands use.",
        footer = {
            "%nExamples:",
            "  connect --cluster 10.0.0.1:7001",
            "  connect --cluster rediss://ops@cache.example:6380 --askpass"
        })
final class ConnectCommand extends Subcommand {

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        connect(invocation, connection);
        return ExitCode.DONE;
    }

    static void connect(Invocation invocation, ConnectionOptions connection) {
        try (Cluster cluster = connection.connect(invocation)) {
            Topology topology = cluster.topology();
            String masters = Units.count(topology.shards().size(), "master");
            invocation.say(
                    "Connected to " + (topology.cluster() ? "a cluster of " + masters : "a standalone server") + ".");
            Report report = invocation.workspace().report();
            if (report != null
                    && topology.shards().stream()
                            .allMatch(shard -> report.survey().shard(shard.name()) == null)) {
                invocation.say("The current report names none of its masters. Scan to replace it.");
            }
        }
    }
}
