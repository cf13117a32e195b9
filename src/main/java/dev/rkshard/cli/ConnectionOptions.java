package dev.rkshard.cli;

import dev.rkshard.model.Address;
import dev.rkshard.model.Failure;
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
import java.util.stream.Collectors;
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
    @Nullable
    Path authorities;

    @Option(names = "--cert", paramLabel = "FILE", description = "A client certificate (PEM).")
    @Nullable
    Path certificate;

    @Option(names = "--key", paramLabel = "FILE", description = "Its private key (PEM).")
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
    Duration timeout = ConnectionSettings.DEFAULT_TIMEOUT;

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

    /** Asks for the password, if it has to, only once. */
    public Workspace.Target target(Invocation invocation) {
        if (target == null) {
            target = isGiven() ? resolve(invocation) : invocation.workspace().target();
        }
        if (target == null) {
            throw Failure.usage("Say where to connect, with --cluster HOST:PORT.");
        }
        return target;
    }

    private Workspace.Target resolve(Invocation invocation) {
        if (timeout.toMillis() < 1) {
            throw Failure.usage("--timeout must be above 0.");
        }
        List<Seed> nodes =
                seeds.stream().flatMap(text -> Seed.parseAll(text).stream()).toList();
        // Whoever names a certificate means TLS; without it the password would go out in the clear.
        boolean secure = tls
                || nodes.stream().anyMatch(Seed::tls)
                || authorities != null
                || certificate != null
                || key != null
                || serverName != null;
        AddressMap addresses = AddressMap.parse(addressRules);
        Tls context = secure ? Tls.load(authorities, certificate, key, serverName) : null;
        String fromEnvironment = invocation.environment().getOrDefault("REDISCLI_AUTH", "");
        Credentials login = nodes.stream()
                .map(Seed::credentials)
                .reduce(new Credentials(user, askPassword ? ask(invocation) : password), Credentials::or)
                .or(new Credentials(null, fromEnvironment.isEmpty() ? null : fromEnvironment));
        List<Address> starts = nodes.stream().map(Seed::address).toList();
        return new Workspace.Target(
                new ConnectionSettings(starts, login, context, addresses, timeout),
                arguments(starts, login.user(), secure));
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
