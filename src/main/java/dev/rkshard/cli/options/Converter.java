package dev.rkshard.cli.options;

import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;

/** Picocli's classes are too old for the class archive, so a lambda of its interface would be generated at every start. */
record Converter<T>(Function<String, T> parse) implements ITypeConverter<T> {
    @Override
    public T convert(String text) {
        return parse.apply(text);
    }
}
