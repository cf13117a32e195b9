package dev.rkshard.cli;

import static java.util.Objects.requireNonNullElse;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The top of the command tree, with the options that every command has. */
@Command(
        name = "rkshard",
        description =
                "Finds the key, hash tag or slot that overloads a Redis Cluster or Valkey shard, and plans the remedy.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = RootCommand.Version.class,
        footer = {"%nExamples:", "  rkshard demo", "  rkshard scan --cluster 10.0.0.1:7001", "  rkshard scan --help"})
final class RootCommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "rkshard " + requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "(not packaged)")
            };
        }
    }
}
