package dev.rkshard.cli;

import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import dev.rkshard.model.Limit;
import dev.rkshard.model.Limits;
import dev.rkshard.model.ShellWords;
import dev.rkshard.model.Source;
import dev.rkshard.model.Survey;
import dev.rkshard.plan.Balance;
import dev.rkshard.plan.SlotPlan;
import dev.rkshard.plan.SlotPlanner;
import dev.rkshard.redis.AddressMap;
import dev.rkshard.report.OutputFile;
import dev.rkshard.report.plan.MoveScript;
import dev.rkshard.report.plan.SlotPlanText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "slots",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Plan the slot moves that even out bytes and requests.",
        footer = {
            "%nExamples:",
            "  rkshard plan slots --cluster 10.0.0.1:7001",
            "  rkshard plan slots report.json --by bytes --script move.sh"
        })
final class PlanSlotsCommand implements Callable<ExitCode> {
    private final Invocation invocation;

    @Option(
            names = "--by",
            paramLabel = "bytes|requests|both",
            description = "What to even out. Default: both where traffic is known, else bytes.")
    @Nullable
    Balance by;

    @Option(
            names = "--script",
            paramLabel = "FILE",
            description = "Write a shell script of redis-cli commands that makes the moves. So does --output FILE.sh.")
    @Nullable
    Path script;

    @Option(
            names = "--max-key-bytes",
            paramLabel = "SIZE",
            converter = QuantityConverters.Bytes.class,
            description = "A slot with a larger key stays, since migrating it would stall two masters. Default: 10MiB.")
    long maxKeyBytes = (long) Limits.DEFAULT.get(Limit.MAX_KEY_BYTES);

    @Mixin
    TextOrJsonOptions output = new TextOrJsonOptions();

    @Mixin
    SurveyOrReportOptions input = new SurveyOrReportOptions();

    PlanSlotsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public ExitCode call() {
        List<Path> scripts = Stream.concat(Stream.ofNullable(script), output.take(".sh").stream())
                .toList();
        List<OutputFile> scriptFiles = scripts.stream().map(OutputFile::check).toList();
        output.prepare();
        Survey survey = input.survey(invocation);
        SlotPlan plan = SlotPlanner.plan(survey, by, maxKeyBytes);
        scriptFiles.forEach(file -> writeScript(file, plan, survey.source()));
        String nextStep = survey.source().kind() != Source.Kind.LIVE
                ? "Plan again with --cluster and --script FILE for a script that makes these moves."
                : scripts.isEmpty()
                        ? "Add --script FILE for a script that makes these moves."
                        : "Read " + scripts.get(0) + ", then run it: sh "
                                + ShellWords.quote(scripts.get(0).toString());
        output.publish(invocation, plan, page -> SlotPlanText.write(page, plan, nextStep));
        return ExitCode.DONE;
    }

    /** Also without moves, so that no older script is left to be taken for this plan's. */
    private static void writeScript(OutputFile file, SlotPlan plan, Source source) {
        if (source.kind() != Source.Kind.LIVE) {
            throw Failure.usage("A script needs the masters' addresses, which dumps do not have. Plan with --cluster.");
        }
        AddressMap addresses = AddressMap.parse(MoveScript.values(source, "--map-address").stream()
                .flatMap(rules -> Arrays.stream(rules.split(",", -1)))
                .toList());
        String text = MoveScript.render(plan, source, addresses::resolve);
        file.write(out -> out.write(text));
        if (Files.isRegularFile(file.path())) {
            file.path().toFile().setExecutable(true);
        }
    }
}
