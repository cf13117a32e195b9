package dev.rkshard.cli;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.options.ConnectionOptions;
import dev.rkshard.cli.options.LibraryOptions;
import dev.rkshard.cli.options.LoadOptions;
import dev.rkshard.cli.options.OutputOptions;
import dev.rkshard.cli.options.QuantityConverters;
import dev.rkshard.cli.options.Subcommand;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.inspect.Inspector;
import dev.rkshard.inspect.OwnerLookup;
import dev.rkshard.library.Library;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.redis.Cluster;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import dev.rkshard.report.plan.KeyProfileDocument;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        description =
                "Walk one key in paced pages: its sizes, largest members, name patterns and neighbours. Prints no value.",
        footer = {
            "%nExamples:",
            "  rkshard inspect cart:1001 --cluster 10.0.0.1:7001",
            "  rkshard inspect ranking:sales --members --max-elements 100k --cluster 10.0.0.1:7001"
        })
final class InspectCommand extends Subcommand {
    private static final int MOST_LISTED = 1000;

    @Parameters(paramLabel = "KEY", description = "The key's name; \\xhh is any byte and \\\\ a backslash.")
    KeyName name;

    @Option(names = "--members", description = "Print the names of members too. They may be personal data.")
    boolean showNames;

    @Option(
            names = "--top",
            paramLabel = "COUNT",
            description = "How many members and neighbours to list. Default: 10.")
    int top = 10;

    @Option(
            names = "--max-elements",
            paramLabel = "COUNT",
            converter = QuantityConverters.Count.class,
            description = "Stop after about this many, and show what was read as partial.")
    long mostElements = Long.MAX_VALUE;

    @Option(names = "--db", paramLabel = "NUMBER", description = "The database. Default: 0.")
    int db;

    @Mixin
    OutputOptions output = new OutputOptions(Format.OF_ANY_RESULT);

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    LoadOptions load = new LoadOptions();

    @Mixin
    LibraryOptions libraries = new LibraryOptions();

    @Override
    public ExitCode call(Invocation invocation) {
        if (top < 1 || top > MOST_LISTED) {
            throw Failure.usage("--top must be from 1 to " + MOST_LISTED + ".");
        }
        if (db < 0) {
            throw Failure.usage("--db must be 0 or more.");
        }
        output.prepare();
        List<Library> catalogue = libraries.catalogue();
        KeyId id = new KeyId(db, name);
        Report atHand = invocation.workspace().report();
        KeyProfile profile;
        Owner found;
        try (Cluster cluster = connection.connect(invocation)) {
            Inspector inspector = new Inspector(
                    cluster, new Inspector.Request(name, db, showNames, top, mostElements, load.percent()));
            profile = invocation.during("elements", inspector::walked, inspector::length, inspector::inspect);
            found = new OwnerLookup(cluster, catalogue, load.percent())
                    .ownerOf(id, requireNonNull(profile.size().type()));
        }
        Owner owner = found != null || atHand == null
                ? found
                : atHand.survey().keyspace().ownerOf(id);
        String split = "rkshard plan split " + ShellWords.quote(name) + (db == 0 ? "" : " --db " + db) + " "
                + ShellWords.join(connection.target(invocation).arguments());
        Limits limits = atHand == null ? Limits.DEFAULT : atHand.survey().limits();
        output.publish(
                invocation, Output.of(profile, page -> KeyProfileDocument.write(page, profile, owner, limits, split)));
        return profile.complete() ? ExitCode.DONE : ExitCode.INCOMPLETE;
    }
}
