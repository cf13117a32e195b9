package dev.rkshard.cli.write;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.model.keys.ShellWords;
import dev.rkshard.write.split.Abort;
import dev.rkshard.write.split.Begin;
import dev.rkshard.write.split.Copy;
import dev.rkshard.write.split.CopyBack;
import dev.rkshard.write.split.Purge;
import dev.rkshard.write.split.Retire;
import dev.rkshard.write.split.Settle;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The steps of a split, with the options of those that write. */
@Command(
        name = "split",
        synopsisSubcommandLabel = "STEP",
        description =
                "Carry out a split plan: begin, copy, verify, retire, purge; or go back with copy-back and abort.",
        footer = {
            "%nExamples:",
            "  rkshard split begin plan.json --cluster 10.0.0.1:7001",
            "  rkshard split copy plan.json --dual-write --cluster 10.0.0.1:7001",
            "  rkshard split verify plan.json --record verified.txt --follow --cluster 10.0.0.1:7001",
            "  rkshard split retire plan.json --verified verified.txt --cluster 10.0.0.1:7001",
            "  rkshard split purge plan.json --cluster 10.0.0.1:7001"
        })
public final class SplitCommand {
    private SplitCommand() {}

    public static CommandLine withSteps() {
        return new CommandLine(new SplitCommand())
                .addSubcommand(new BeginStep().commandLine())
                .addSubcommand(new CopyStep().commandLine())
                .addSubcommand(new SplitVerifyCommand())
                .addSubcommand(new RetireStep().commandLine())
                .addSubcommand(new PurgeStep().commandLine())
                .addSubcommand(new SettleStep().commandLine())
                .addSubcommand(new CopyBackStep().commandLine())
                .addSubcommand(new AbortStep().commandLine());
    }

    @Command(
            name = "begin",
            description =
                    "Check that the pieces fit, and note that they are empty. Run it before the application writes them.",
            footer = {"%nExamples:", "  rkshard split begin plan.json --cluster 10.0.0.1:7001"})
    private static final class BeginStep extends WritingStep {
        @Mixin
        MemoryOptions.WithCache memory = new MemoryOptions.WithCache();

        @Override
        public ExitCode call(Invocation invocation) {
            run(invocation, split -> new Begin(split, memory.guard(split), memory.cache).run());
            String advice = "Once every writer writes to both layouts, the old key first, run:";
            String vouched = (memory.cache ? " --cache" : "") + (memory.skipCheck ? " --skip-memory-check" : "");
            return options.suggest(invocation, advice, "copy", "--dual-write" + vouched);
        }
    }

    @Command(
            name = "copy",
            description = "Copy the source into its pieces and reconcile until they agree. Safe to run again.",
            footer = {
                "%nExamples:",
                "  rkshard split copy plan.json --dual-write --cluster 10.0.0.1:7001",
                "  rkshard split copy plan.json --yes --max-load 10 --cluster 10.0.0.1:7001"
            })
    private static final class CopyStep extends WritingStep {
        @Option(
                names = "--dual-write",
                description = "The application already writes to both layouts, so pieces may exist.")
        boolean dualWrite;

        @Option(
                names = "--source-wins",
                description = "The source has had every write: discard whatever else the pieces hold.")
        boolean sourceWins;

        @Mixin
        MemoryOptions.WithCache memory = new MemoryOptions.WithCache();

        @Override
        public ExitCode call(Invocation invocation) {
            Copy.Permissions permissions = new Copy.Permissions(dualWrite, sourceWins, memory.cache);
            run(invocation, split -> new Copy(split, permissions, memory.guard(split)).run());
            String advice = "Before the application reads from the pieces, check that they stay equal:";
            return options.suggest(invocation, advice, "verify", "");
        }
    }

    @Command(
            name = "retire",
            description = "Rename the source away, if its pieces hold all of it and nobody uses it. abort undoes this.",
            footer = {
                "%nExamples:",
                "  rkshard split retire plan.json --cluster 10.0.0.1:7001",
                "  rkshard split retire plan.json --verified verified.txt --quiet-for 10m --cluster 10.0.0.1:7001"
            })
    private static final class RetireStep extends WritingStep {
        static final String ALLOW_EMPTY_PIECES =
                "The application itself has emptied the pieces that look lost: discard what they lack.";
        private static final Duration SHORTEST_WATCH = Duration.ofMillis(100);

        @Option(
                names = "--quiet-for",
                paramLabel = "DURATION",
                description = "How long to watch that the source is unused. Default: 60s.")
        Duration quietFor = Duration.ofSeconds(60);

        @Option(names = "--assume-unused", description = "Go on where reads cannot be watched. Writes always are.")
        boolean assumeUnused;

        @Mixin
        RecordOptions.WithDoubts evidence = new RecordOptions.WithDoubts();

        @Option(names = "--allow-empty-pieces", description = ALLOW_EMPTY_PIECES)
        boolean allowEmptyPieces;

        @Override
        public ExitCode call(Invocation invocation) {
            if (quietFor.compareTo(SHORTEST_WATCH) < 0 && !(quietFor.isZero() && assumeUnused)) {
                throw Failure.usage("--quiet-for must be at least " + Units.duration(SHORTEST_WATCH)
                        + ". To watch no reads, give --quiet-for 0 with --assume-unused.");
            }
            Retire.Terms terms = new Retire.Terms(quietFor, assumeUnused, allowEmptyPieces);
            run(invocation, split -> new Retire(split, evidence.check(split), terms).run());
            return options.suggest(
                    invocation, "When you are sure that you will not go back, free its memory:", "purge", "");
        }
    }

    @Command(
            name = "purge",
            description =
                    "Free the retired key with UNLINK, unless a piece was lost. There is no way back from this. It needs the record only if the split's state was lost.",
            footer = {"%nExamples:", "  rkshard split purge plan.json --cluster 10.0.0.1:7001"})
    private static final class PurgeStep extends WritingStep {
        @Mixin
        RecordOptions evidence = new RecordOptions();

        @Option(names = "--allow-empty-pieces", description = RetireStep.ALLOW_EMPTY_PIECES)
        boolean allowEmptyPieces;

        @Override
        public ExitCode call(Invocation invocation) {
            return run(invocation, split -> new Purge(split, evidence.check(split), allowEmptyPieces).run());
        }
    }

    @Command(
            name = "settle",
            description =
                    "Give each member that you marked in a list of doubts the chosen layout's value in both, and update the record.",
            footer = {
                "%nExamples:",
                "  rkshard split settle plan.json --doubts doubts.txt --verified verified.txt --cluster 10.0.0.1:7001"
            })
    private static final class SettleStep extends WritingStep {
        @Option(
                names = "--doubts",
                required = true,
                paramLabel = "FILE",
                description = "What another step's --doubts wrote, with each ? replaced by old or piece.")
        Path doubts = Path.of("");

        @Mixin
        RecordOptions evidence = new RecordOptions();

        @Mixin
        MemoryOptions memory = new MemoryOptions();

        @Override
        public ExitCode call(Invocation invocation) {
            return run(invocation, split -> new Settle(split, evidence.check(split), memory.guard(split)).run(doubts));
        }
    }

    @Command(
            name = "copy-back",
            description =
                    "Carry the pieces' newer writes and deletions to the old key, and update the record. Refuses on a conflict.",
            footer = {
                "%nExamples:",
                "  rkshard split copy-back plan.json --dual-write --verified verified.txt --cluster 10.0.0.1:7001"
            })
    private static final class CopyBackStep extends WritingStep {
        @Option(
                names = "--dual-write",
                description =
                        "The application writes both layouts again, so a member that changed in both is no conflict.")
        boolean dualWrite;

        @Mixin
        RecordOptions.WithDoubts evidence = new RecordOptions.WithDoubts();

        @Mixin
        MemoryOptions memory = new MemoryOptions();

        @Override
        public ExitCode call(Invocation invocation) {
            if (evidence.verified == null) {
                throw Failure.usage(
                        "split copy-back needs --verified FILE: only the record of a verify tells which layout is newer.");
            }
            run(invocation, split -> new CopyBack(split, evidence.check(split), dualWrite, memory.guard(split)).run());
            String advice =
                    "Move the application's reads to the old key. Just before it stops writing the pieces, run:";
            String record = ShellWords.quote(evidence.verified.toString());
            return options.suggest(invocation, advice, "verify", "--record " + record + " --follow-back");
        }
    }

    @Command(
            name = "abort",
            description = "Go one stage back: restore a retired source, or else remove the pieces.",
            footer = {
                "%nExamples:",
                "  rkshard split abort plan.json --cluster 10.0.0.1:7001",
                "  rkshard split abort plan.json --verified verified.txt --cluster 10.0.0.1:7001"
            })
    private static final class AbortStep extends WritingStep {
        @Mixin
        RecordOptions.WithDoubts evidence = new RecordOptions.WithDoubts();

        @Option(
                names = "--source-wins",
                description = "The source has had every write: discard whatever else the pieces hold.")
        boolean sourceWins;

        @Override
        public ExitCode call(Invocation invocation) {
            return run(invocation, split -> new Abort(split, evidence.check(split), sourceWins).run());
        }
    }
}
