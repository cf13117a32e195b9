package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.files.InputFile;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.rdb.DumpFile;
import dev.rkshard.rdb.DumpFiles;
import dev.rkshard.rdb.NodesFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which dumps to read in place of a running server. */
public final class DumpOptions {
    @Option(
            names = "--rdb",
            paramLabel = "PATH",
            arity = "1..*",
            description =
                    "Read dumps, one for each shard: files, plain or gzip, append-only files, folders, or - for stdin.")
    @Reads
    List<Path> paths = new ArrayList<>();

    @Option(
            names = "--nodes",
            paramLabel = "FILE",
            description =
                    "With --rdb, or --monitor-log alone: the output of CLUSTER NODES, or a nodes.conf, for exact slot ranges.")
    @Reads
    @Nullable
    Path nodes;

    @Option(
            names = "--allocator",
            paramLabel = "jemalloc|bundled|libc",
            description =
                    "With --rdb: the server's allocator. Default: jemalloc, as Linux distributions package it; bundled is that of builds from source.")
    Allocator allocator = Allocator.JEMALLOC;

    public boolean isGiven() {
        return !paths.isEmpty();
    }

    List<DumpFile> files(Invocation invocation) {
        if (paths.stream().anyMatch(path -> path.toString().isEmpty())) {
            throw Failure.usage("--rdb was given an empty path.");
        }
        if (paths.stream().anyMatch(DumpFiles::isStdin)
                && invocation.terminals().in()) {
            throw Failure.usage("--rdb - reads a dump from stdin, which is a terminal. Pipe one in.");
        }
        return DumpFiles.find(paths, invocation.in());
    }

    @Nullable
    ClusterNodes nodes() {
        return nodes == null ? null : NodesFile.read(nodes);
    }

    /** The options that reach the same dumps again. */
    List<String> arguments() {
        List<String> words = new ArrayList<>(List.of("--rdb"));
        paths.forEach(path -> words.add(InputFile.nameInAdvice(path, "FILE.rdb")));
        if (nodes != null) {
            words.addAll(List.of("--nodes", InputFile.nameInAdvice(nodes, "NODES.txt")));
        }
        if (allocator != Allocator.JEMALLOC) {
            words.addAll(List.of("--allocator", allocator.name().toLowerCase(Locale.ROOT)));
        }
        return words;
    }
}
