package dev.rkshard.cli;

import dev.rkshard.cli.TextOrJsonOptions.Format;
import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import dev.rkshard.model.Units;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.report.Json;
import dev.rkshard.report.OutputFile;
import dev.rkshard.report.Page;
import dev.rkshard.report.Table;
import dev.rkshard.write.split.Verification;
import dev.rkshard.write.split.Verify;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Compare the source and its pieces both ways. Read-only; exits 1 on any difference.",
        footer = {
            "%nExamples:",
            "  rkshard split verify plan.json --cluster 10.0.0.1:7001",
            "  rkshard split verify plan.json --record verified.txt --cluster 10.0.0.1:7001"
        })
final class SplitVerifyCommand implements Callable<ExitCode> {
    /** The JSON output. */
    record Result(int schemaVersion, String kind, String plan, boolean equal, List<Verification> keys) {}

    private final Invocation invocation;

    @Option(
            names = "--record",
            paramLabel = "File",
            description = "Save a fingerprint of each member that agrees, for retire or abort --verified.")
    @Nullable
    Path record;

    @Option(names = "--show-members", description = "Name the first members that differ. Values are never shown.")
    boolean showMembers;

    @Option(names = "--format", paramLabel = "text|json", description = "What goes to stdout. Default: text.")
    Format format = Format.TEXT;

    @Mixin
    SplitOptions options = new SplitOptions();

    SplitVerifyCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() throws IOException {
        SplitPlan plan = options.plan();
        List<Verification> found = new ArrayList<>();
        if (record == null) {
            found.addAll(verify(plan, null));
        } else if (Files.exists(record) && Files.isSameFile(record, options.file)) {
            throw Failure.usage("--record would overwrite the plan. Give it a file of its own.");
        } else {
            OutputFile.check(record).write(out -> found.addAll(verify(plan, out)));
        }
        found.replaceAll(key -> showMembers ? key : key.withoutMembers());
        boolean equal = found.stream().allMatch(key -> key.differences() == 0);
        if (format == Format.JSON) {
            Json.write(new Result(1, "split-verify", plan.id(), equal, found), invocation.out());
        } else {
            invocation.out().print(text(found, equal));
        }
        return equal ? ExitCode.DONE : ExitCode.CHECK_FAILED;
    }

    private List<Verification> verify(SplitPlan plan, @Nullable Writer receipt) {
        return options.run(invocation, plan, false, (split, cluster, operator) -> Verify.run(split, receipt));
    }

    private Page text(List<Verification> found, boolean equal) {
        Table counts = new Table("Key", ">Members", ">Missing", ">Different", ">Extra", ">Wrong piece", ">Other TTL");
        Table examples = new Table("Difference", "Piece", "Member");
        for (Verification key : found) {
            counts.row(
                    key.key().abbreviated(),
                    Units.count(key.members()),
                    Units.count(key.missing()),
                    Units.count(key.different()),
                    Units.count(key.extra()),
                    Units.count(key.misplaced()),
                    Units.count(key.otherTtl()));
            key.examples()
                    .forEach(example -> examples.row(
                            example.kind().name().toLowerCase(Locale.ROOT),
                            example.piece().abbreviated(),
                            example.member()));
        }
        Page page = invocation
                .page()
                .line(
                        equal ? Page.Style.GREEN : Page.Style.RED,
                        equal ? "The pieces equal the source." : "The pieces differ from the source.")
                .blank()
                .table(counts);
        if (!examples.rows().isEmpty()) {
            page.heading(showMembers ? "Examples" : "Examples (--show-members names them)")
                    .table(examples);
        }
        if (found.stream().anyMatch(key -> key.misplaced() > 0)) {
            page.blank()
                    .paragraph("A member in the wrong piece is the mark of a random suffix or another hash function. "
                            + "Check the application against the plan's test vectors.");
        } else if (!equal) {
            page.blank()
                    .paragraph("While the application writes the source first, split copy repairs this. Once it has "
                            + "moved on to the pieces, they rightly differ: do not copy then.");
        }
        return page;
    }
}
