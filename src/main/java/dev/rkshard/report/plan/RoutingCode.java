package dev.rkshard.report.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.plan.split.Routing;
import dev.rkshard.plan.split.SplitPlan;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * A plan's routing as source code to paste into an application, from a template for each language. Names are written as
 * escaped bytes, so they stay data.
 */
public enum RoutingCode {
    JAVA("Java", "\"", "\\%03o"),
    PYTHON("Python", "b\"", "\\%03o"),
    GO("Go", "\"", "\\%03o"),
    /** Its strict mode has no octal escapes. */
    JAVASCRIPT("JavaScript", "\"", "\\x%02x");

    private final String title;
    private final String opening;
    private final String escapedByte;

    RoutingCode(String title, String opening, String escapedByte) {
        this.title = title;
        this.opening = opening;
        this.escapedByte = escapedByte;
    }

    public String title() {
        return title;
    }

    /** Defines {@code piece(member)}, the index of the member's target, and {@code key(member)}, its name. */
    public List<String> lines(SplitPlan plan) {
        String file = "routing." + title.toLowerCase(Locale.ROOT) + ".mustache";
        return Mustache.compiler()
                .withDelims("<% %>")
                .escapeHTML(false)
                .compile(Uncheck.get(() -> IOUtils.toString(RoutingCode.class.getResource(file), UTF_8)))
                .execute(values(plan))
                .lines()
                .toList();
    }

    private Map<String, Object> values(SplitPlan plan) {
        Routing routing = plan.routing();
        SplitPlan.Naming naming = requireNonNull(plan.naming());
        KeyPattern template = naming.template();
        boolean modulo = routing.hash() == Routing.Hash.MODULO;
        List<String> before = routing.textBeforeId().stream().map(this::literal).toList();
        // The text around the number in a piece's name or, where no template fits, every name.
        Stream<KeyName> texts =
                template == null ? plan.targets().stream().map(SplitPlan.Target::key) : template.literals().stream();
        Object by = routing.by() == null
                ? false
                : Map.ofEntries(
                        entry("prefix", before.get(0)),
                        entry("beforeId", String.join(", ", before)),
                        entry("afterId", literal(routing.textAfterId())));
        String steps =
                template == null || naming.step() == 1 ? "" : naming.firstNumber() + " + " + naming.step() + " * ";
        return Map.ofEntries(
                entry("by", by),
                entry("modulo", modulo),
                entry("divisor", routing.divisor() == 1 ? false : routing.divisor()),
                entry("shards", plan.shards()),
                entry("listed", template == null),
                entry("texts", texts.map(this::literal).toList()),
                entry("number", steps + "piece(member)"),
                // Go refuses an import that is not used.
                entry(
                        "decimals",
                        modulo || (template != null && !template.parts().isEmpty())));
    }

    private String literal(KeyName name) {
        StringBuilder literal = new StringBuilder(opening);
        for (byte b : name.bytes()) {
            literal.append(
                    b >= ' ' && b <= '~' && b != '"' && b != '\\'
                            ? String.valueOf((char) b)
                            : String.format(Locale.ROOT, escapedByte, b & 0xff));
        }
        return literal.append('"').toString();
    }
}
