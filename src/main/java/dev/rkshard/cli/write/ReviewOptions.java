package dev.rkshard.cli.write;

import dev.rkshard.files.OutputFile;
import dev.rkshard.write.Operator;
import dev.rkshard.write.split.Review;
import dev.rkshard.write.split.Split;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a step of a split judges by, and where it lists what it cannot judge. */
final class ReviewOptions {
    @Option(
            names = "--verified",
            paramLabel = "FILE",
            description = "The record of a verify that passed, which tells which layout is newer.")
    @Nullable
    Path verified;

    @Option(
            names = "--doubts",
            paramLabel = "FILE",
            description = "List the members that stand in the way, with their names, for split settle.")
    @Nullable
    Path doubts;

    Review review(Split split, Operator operator) {
        return new Review(split, operator, verified, doubts == null ? null : OutputFile.check(doubts));
    }
}
