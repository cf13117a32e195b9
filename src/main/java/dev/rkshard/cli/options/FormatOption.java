package dev.rkshard.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.report.output.Format;
import dev.rkshard.report.output.Output;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** The --format option, with the formats that its command can write. */
public final class FormatOption {
    private final List<Format> offered;
    private final OptionSpec option;

    public FormatOption(List<Format> offered) {
        this(offered, "What goes to stdout. Default: text.");
    }

    public FormatOption(List<Format> offered, String description) {
        this.offered = offered;
        String choices = offered.stream().map(Format::toString).collect(Collectors.joining("|"));
        option = OptionSpec.builder("--format")
                .type(Format.class)
                .converters(new Converter<>(text -> offered.stream()
                        .filter(format -> format.name().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(() -> Failure.usage("This command writes " + choices + ", not '" + text + "'."))))
                .paramLabel(choices)
                .description(description)
                .build();
    }

    @Spec
    void addOption(CommandSpec spec) {
        spec.addOption(option);
    }

    public Format chosen() {
        return requireNonNullElse(option.getValue(), Format.TEXT);
    }

    Format of(Path file) {
        return Format.of(file, offered);
    }

    public void print(Invocation invocation, Output output) {
        try {
            chosen().write(output, invocation.out(), invocation.colour());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        invocation.out().flush();
    }
}
