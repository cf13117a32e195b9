package dev.rkshard.cli.options;

import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import java.util.EnumMap;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** An option for each {@link Limit}. */
public final class LimitOptions {
    private final Map<Limit, OptionSpec> options = new EnumMap<>(Limit.class);

    @Spec
    void addOptions(CommandSpec spec) {
        for (Limit limit : Limit.values()) {
            String label =
                    limit.kind() == Limit.Kind.BYTES ? "SIZE" : limit.kind().name();
            OptionSpec option = OptionSpec.builder("--" + limit.optionName())
                    .type(Double.class)
                    .converters(new Converter<>(limit::parse))
                    .order(1000 + options.size())
                    .paramLabel(label)
                    .description(limit.description() + ". Default: " + limit.defaultText() + ".")
                    .build();
            options.put(limit, option);
            spec.addOption(option);
        }
    }

    /** The base, with those that were typed. */
    public Limits over(Limits base) {
        Map<Limit, Double> values = new EnumMap<>(Limit.class);
        options.forEach((limit, option) -> {
            Double value = option.getValue();
            if (value != null) {
                values.put(limit, value);
            }
        });
        return base.with(values);
    }
}
