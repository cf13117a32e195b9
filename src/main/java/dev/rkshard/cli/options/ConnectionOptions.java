package dev.rkshard.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.Prompt;
import dev.rkshard.cli.terminal.Workspace;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.redis.AddressMap;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.ConnectionSettings;
import dev.rkshard.redis.Credentials;
import dev.rkshard.redis.Seed;
import dev.rkshard.redis.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach a cluster, under redis-cli's names. */
public final class ConnectionOptions {
    @Option(
            names = "--cluster",
            paramLabel = "HOST:PORT[,...]",
            description = "Any nodes to start from, also as redis:// or rediss:// URLs, or a standalone server.")
    List<String> seeds = new ArrayList<>();

    @Option(names = "--user", paramLabel = "NAME", description = "The ACL user.")
    @Nullable
    String user;

    @Option(
            names = {"-a", "--pass"},
            paramLabel = "PASSWORD",
            description = "The password. Others can see it in the process list; REDISCLI_AUTH is safer.")
    @Nullable
    String password;

    @Option(names = "--askpass", description = "Ask for the password, or read it from stdin.")
    boolean askPassword;

    @Option(names = "--tls", description = "Use TLS.")
    boolean tls;

    @Option(names = "--cacert", paramLabel = "FILE", description = "The authorities to trust (PEM).")
    @Reads
    @Nullable
    Path authorities;

    @Option(names = "--cert", paramLabel = "FILE", description = "A client certificate (PEM).")
    @Reads
    @Nullable
    Path certificate;

    @Option(names = "--key", paramLabel = "FILE", description = "Its private key (PEM).")
    @Reads
    @Nullable
    Path key;

    @Option(names = "--sni", paramLabel = "NAME", description = "The name to send to, and verify on, every node.")
    @Nullable
    String serverName;

    @Option(
            names = "--map-address",
            paramLabel = "FROM=TO",
            split = ",",
            description = "Dial TO for a node that announces FROM: HOST:PORT=HOST:PORT, HOST=HOST or *=HOST.")
    List<String> addressRules = new ArrayList<>();

    @Option(names = "--timeout", paramLabel = "DURATION", description = "The longest wait for a node. Default: 5s.")
    @Nullable
    Duration timeout;

    private Workspace.@Nullable Target target;

    public boolean isGiven() {
        return !seeds.isEmpty();
    }

    /** Connects, and makes this the cluster that later commands in the shell use. */
    public Cluster connect(Invocation invocation) {
        Cluster cluster = Cluster.connect(target(invocation).settings(), invocation.cancellation());
        invocation.workspace().setTarget(target(invocation));
        return cluster;
    }

    /** Connects for work that may cancel itself, which does not count as an interruption of the command. */
    public <T> T run(Invocation invocation, Function<Cluster, T> work) {
        Cancellation stop = new Cancellation();
        try (Cancellation.Registration unused = invocation.cancellation().onCancel(stop::cancel);
                Cluster cluster = connect(invocation.with(stop))) {
            return work.apply(cluster);
        }
    }

    /** Asks for the password, if it has to, only once. */
    public Workspace.Target target(Invocation invocation) {
        if (target == null) {
            if (timeout != null && timeout.toMillis() < 1) {
                throw Failure.usage("--timeout must be above 0.");
            }
            target = isGiven() ? resolve(invocation) : current(invocation);
        }
        return target;
    }

    /** The shell's cluster. */
    private Workspace.Target current(Invocation invocation) {
        Workspace.Target current = invocation.workspace().target();
        if (current == null) {
            throw Failure.usage("Say where to connect, with --cluster HOST:PORT.");
        }
        if (password != null || !arguments(List.of(), user, tls).equals(List.of("--cluster", ""))) {
            throw Failure.usage("Options that log in or map addresses need --cluster HOST:PORT with them.");
        }
        ConnectionSettings old = current.settings();
        Duration wait = requireNonNullElse(timeout, old.timeout());
        ConnectionSettings settings =
                new ConnectionSettings(old.seeds(), old.credentials(), old.tls(), old.addressMap(), wait);
        return new Workspace.Target(settings, current.arguments());
    }

    private Workspace.Target resolve(Invocation invocation) {
        List<Seed> nodes =
                seeds.stream().flatMap(text -> Seed.parseAll(text).stream()).toList();
        // Whoever names a certificate means TLS; without it the password would go out in the clear.
        boolean secure = tls
                || nodes.stream().anyMatch(Seed::tls)
                || Stream.of(authorities, certificate, key, serverName).anyMatch(Objects::nonNull);
        AddressMap addresses = AddressMap.parse(addressRules);
        Tls context = secure ? Tls.load(authorities, certificate, key, serverName) : null;
        List<Address> starts = nodes.stream().map(Seed::address).toList();
        Credentials typed =
                nodes.stream().map(Seed::credentials).reduce(new Credentials(user, password), Credentials::or);
        List<String> arguments = arguments(starts, typed.user(), secure);
        Credentials login = login(invocation, typed, arguments);
        Duration wait = requireNonNullElse(timeout, ConnectionSettings.DEFAULT_TIMEOUT);
        return new Workspace.Target(new ConnectionSettings(starts, login, context, addresses, wait), arguments);
    }

    private Credentials login(Invocation invocation, Credentials typed, List<String> arguments) {
        Workspace.Target current = invocation.workspace().target();
        // Advice that is pasted into the shell names the same cluster, but never its password.
        if (current != null && current.arguments().equals(arguments)) {
            return typed.or(current.settings().credentials());
        }
        String fromEnvironment = invocation.environment().getOrDefault("REDISCLI_AUTH", "");
        return new Credentials(null, askPassword ? ask(invocation) : null)
                .or(typed)
                .or(new Credentials(null, fromEnvironment.isEmpty() ? null : fromEnvironment));
    }

    private List<String> arguments(List<Address> starts, @Nullable String login, boolean secure) {
        List<String> words = new ArrayList<>(
                List.of("--cluster", starts.stream().map(Address::toString).collect(Collectors.joining(","))));
        if (secure) {
            words.add("--tls");
        }
        if (askPassword) {
            words.add("--askpass");
        }
        add(words, "--user", login);
        add(words, "--cacert", authorities);
        add(words, "--cert", certificate);
        add(words, "--key", key);
        add(words, "--sni", serverName);
        add(words, "--map-address", addressRules.isEmpty() ? null : String.join(",", addressRules));
        return words;
    }

    private static void add(List<String> words, String option, @Nullable Object value) {
        if (value != null) {
            words.addAll(List.of(option, value.toString()));
        }
    }

    private static String ask(Invocation invocation) {
        String answer = Prompt.secret(invocation, "Password: ");
        if (answer == null) {
            throw Failure.usage("--askpass got no password: stdin has ended.");
        }
        return answer;
    }
}
