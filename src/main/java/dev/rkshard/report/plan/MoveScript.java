package dev.rkshard.report.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.Address;
import dev.rkshard.model.Failure;
import dev.rkshard.model.ShellWords;
import dev.rkshard.model.Source;
import dev.rkshard.model.Units;
import dev.rkshard.plan.Outcome;
import dev.rkshard.plan.SlotPlan;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A POSIX shell script of redis-cli commands that carries out a {@link SlotPlan}. It names no key and no password. */
public final class MoveScript {
    private static final int MOST_KEYS_AT_ONCE = 100;

    /** MIGRATE blocks both masters until all its keys have arrived. */
    private static final long BATCH_BYTES = 4 * Units.MIB;

    /** The options that mean the same to redis-cli, and that take a value. */
    private static final Set<String> SHARED_OPTIONS = Set.of("--user", "--cacert", "--cert", "--key", "--sni");

    private static final Pattern PLACEHOLDER = Pattern.compile("@([A-Z]+)@");

    private MoveScript() {}

    /** {@code dialled} gives the address at which this machine reaches a master. */
    public static String render(SlotPlan plan, Source source, UnaryOperator<Address> dialled) {
        Set<String> involved = plan.moves().stream()
                .flatMap(move -> Stream.of(move.from(), move.to()))
                .collect(Collectors.toSet());
        List<Outcome.Master> masters = plan.shards().stream()
                .filter(master -> involved.isEmpty() || involved.contains(master.shard()))
                .toList();
        List<String> names = masters.stream().map(Outcome.Master::shard).toList();
        Map<String, String> values = Map.of(
                "SUMMARY",
                "Moves " + Units.count(plan.moves().size(), "slot") + " with " + Units.bytes(plan.movedBytes())
                        + ", as planned by rkshard from the scan of " + plan.scannedAt() + ".",
                "USER",
                ShellWords.quote(values(source, "--user").stream().findFirst().orElse("")),
                "OPTIONS",
                options(source),
                "MASTERS",
                IntStream.range(0, masters.size())
                        .mapToObj(index -> "    " + index + ") " + assignments(masters.get(index), dialled) + " ;;")
                        .collect(Collectors.joining("\n")),
                "INDEXES",
                IntStream.range(0, masters.size()).mapToObj(String::valueOf).collect(Collectors.joining(" ")),
                "COUNT",
                String.valueOf(plan.moves().size()),
                "MOVES",
                plan.moves().stream()
                        .map(move -> move.slot() + " " + names.indexOf(move.from()) + " " + names.indexOf(move.to())
                                + " " + batch(move))
                        .collect(Collectors.joining("\n")));
        return PLACEHOLDER
                .matcher(template())
                .replaceAll(name -> Matcher.quoteReplacement(requireNonNull(values.get(name.group(1)))));
    }

    /** The words that follow an option among a source's arguments. */
    public static List<String> values(Source source, String option) {
        List<String> words = source.arguments();
        return IntStream.range(1, words.size())
                .filter(i -> words.get(i - 1).equals(option))
                .mapToObj(words::get)
                .toList();
    }

    private static long batch(SlotPlan.Move move) {
        return move.bytes() <= BATCH_BYTES
                ? MOST_KEYS_AT_ONCE
                : Math.max(1, Math.min(MOST_KEYS_AT_ONCE, BATCH_BYTES / Math.max(1, move.largestKeyBytes())));
    }

    /** A report is a file that anyone can have edited, so what it says of a master is checked and quoted. */
    private static String assignments(Outcome.Master master, UnaryOperator<Address> dialled) {
        if (master.nodeId() == null || !master.nodeId().matches("\\p{XDigit}{40}")) {
            throw Failure.usage(
                    "A script needs each master's node id, and that of " + master.shard() + " is not known.");
        }
        Address announced = Address.parse(master.shard());
        Address dial = dialled.apply(announced);
        return "id=" + master.nodeId() + " host=" + ShellWords.quote(announced.host()) + " port=" + announced.port()
                + "\n       dial_host=" + ShellWords.quote(dial.host()) + " dial_port=" + dial.port();
    }

    private static String options(Source source) {
        return (source.arguments().contains("--tls") ? " --tls" : "")
                + SHARED_OPTIONS.stream()
                        .sorted()
                        .flatMap(option -> values(source, option).stream()
                                .map(value -> " " + option + " " + ShellWords.quote(value)))
                        .collect(Collectors.joining());
    }

    private static String template() {
        try (InputStream in = requireNonNull(MoveScript.class.getResourceAsStream("move-slots.sh"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
