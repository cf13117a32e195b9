package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.plan.split.Routing;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.plan.split.SplitRequest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How many pieces a split has, what they are called, and which member goes where. */
public final class SplitLayoutOptions {
    @Option(
            names = "--shards",
            paramLabel = "COUNT",
            description = "How many pieces. Default: from the limits and --growth.")
    @Nullable
    Integer shards;

    @Option(
            names = "--peak-ops",
            paramLabel = "COUNT",
            description = "The key's requests a second at peak. Default: as measured.")
    @Nullable
    String peakOps;

    @Option(
            names = "--route-by",
            paramLabel = "PATTERN",
            description =
                    "Route by an id within the member, such as 'sku:<id>', so that related members stay together.")
    @Nullable
    KeyPattern routeBy;

    @Option(
            names = "--route-hash",
            paramLabel = "crc32|modulo",
            description = "Hash the id, or take a decimal id as it is. Default: crc32.")
    Routing.Hash hash = Routing.Hash.CRC32;

    @Option(
            names = "--name",
            paramLabel = "TEMPLATE",
            description = "The pieces' names, such as '{cart:1001:<n><salt>}:item'. <salt> lets the planner add a few "
                    + "letters that spread them evenly.")
    @Nullable
    KeyPattern template;

    @Option(
            names = "--double",
            paramLabel = "N/COUNT",
            description = "The key is piece N of COUNT: halve it into pieces N and N + COUNT of twice as many.")
    @Nullable
    String doubling;

    public SplitRequest request(int db, Limits limits) {
        if (shards != null && (shards < 1 || shards > SplitPlan.MOST_SHARDS)) {
            throw Failure.usage("--shards must be from 1 to " + SplitPlan.MOST_SHARDS + ".");
        }
        Double peak = peakOps == null ? null : Double.valueOf((double) Units.parseCount(peakOps));
        if (doubling == null) {
            return new SplitRequest(db, shards, peak, new Routing(hash, routeBy, 1).checked(), template, 0, limits);
        }
        Matcher piece = Pattern.compile("(\\d{1,5})/(\\d{1,5})").matcher(doubling);
        if (!piece.matches() || Integer.parseInt(piece.group(1)) >= Integer.parseInt(piece.group(2))) {
            throw Failure.usage("--double takes the piece's number, from 0, and the count so far, such as 3/16.");
        }
        if (shards != null || template == null) {
            throw Failure.usage("--double makes two pieces, so it takes no --shards, and it needs a --name that is the "
                    + "same for all the old pieces, such as '{cart:1001:v2:<n>}:item'.");
        }
        Routing routing = new Routing(hash, routeBy, Integer.parseInt(piece.group(2))).checked();
        return new SplitRequest(db, 2, peak, routing, template, Integer.parseInt(piece.group(1)), limits);
    }
}
