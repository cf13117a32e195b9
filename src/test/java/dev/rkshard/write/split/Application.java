package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.support.Await;
import dev.rkshard.support.Run;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/**
 * Writers that follow the runbook's recipes, each at its own stage of a rollout, and a ledger of what every member should hold.
 * Whoever holds its lock sees no write half done.
 */
final class Application implements AutoCloseable {
    static final int MEMBERS = 600;
    static final int WRITERS = 3;
    /** Members from here up are never written, so that a write that misses one of them stays the last. */
    static final int COLD = 450;

    enum Writes {
        OLD,
        BOTH,
        PIECES
    }

    private final Migration migration;
    private final String key;
    private final String type;
    private final List<Jedis> nodes;
    private final Writes[] writers = {Writes.OLD, Writes.OLD, Writes.OLD};
    private final Map<String, String> ledger = new HashMap<>();
    private final CompletableFuture<Boolean> done;
    private volatile boolean stopped;

    /** Members that a fault has left wrong in one layout. */
    private final Set<String> hit = new HashSet<>();

    /** Those among them that then had no right copy left, through no act of rkshard. */
    private final Set<String> beyondHelp = new HashSet<>();

    volatile boolean paused;
    /** When the key should expire, in Unix milliseconds; 0 for never. */
    volatile long expiry;
    /** Whether it puts the expiry off, on the old key and on one piece alone. */
    volatile boolean slides;

    Application(Migration migration, String key, String type, long seed) {
        this.migration = migration;
        this.key = key;
        this.type = type;
        this.nodes = IntStream.range(0, 3).mapToObj(migration.cluster::connect).toList();
        ledger.putAll(read(List.of(key)));
        Random random = new Random(seed);
        done = Await.inBackground(() -> {
            for (int turn = 0; !stopped; turn++) {
                write(turn % WRITERS, random);
                Await.pause(Duration.ofMillis(10));
            }
            return true;
        });
    }

    /** The command that gives a member this number. */
    static List<Object> set(String type, String key, String member, long number) {
        return switch (type) {
            case "hash" -> List.of("HSET", key, member, number);
            case "zset" -> List.of("ZADD", key, number, member);
            default -> List.of("SADD", key, member);
        };
    }

    private synchronized void write(int writer, Random random) {
        if (paused) {
            return;
        }
        String member = "m" + random.nextInt(COLD);
        int kind = random.nextInt(type.equals("set") ? 2 : 3);
        long number = 1L + random.nextInt(1000);
        for (String name : targets(writer, member)) {
            switch (kind) {
                case 0 -> send(set(type, name, member, number));
                case 1 ->
                    send(List.of(type.equals("hash") ? "HDEL" : type.equals("set") ? "SREM" : "ZREM", name, member));
                default ->
                    send(
                            type.equals("hash")
                                    ? List.of("HINCRBY", name, member, number)
                                    : List.of("ZINCRBY", name, number, member));
            }
            if (expiry > 0 && !slides) {
                send(List.of("PEXPIREAT", name, expiry));
            }
        }
        ledger.compute(
                member,
                (unused, old) -> kind == 1
                        ? null
                        : type.equals("set")
                                ? ""
                                : Long.toString(number + (kind == 0 || old == null ? 0 : Long.parseLong(old))));
        if (hit.contains(member) && writers[writer] == Writes.PIECES) {
            beyondHelp.add(member);
        }
        if (slides) {
            putExpiryOff(writer, 50);
        }
    }

    /** As when the key has gone unrenewed for a minute. */
    synchronized void beginToSlide() {
        slides = true;
        putExpiryOff(0, 60_000);
    }

    private synchronized void putExpiryOff(int writer, long millis) {
        expiry += millis;
        targets(writer, "m0").forEach(name -> send(List.of("PEXPIREAT", name, expiry)));
    }

    private List<String> targets(int writer, String member) {
        return switch (writers[writer]) {
            case OLD -> List.of(key);
            case BOTH -> List.of(key, migration.pieceOf(member));
            case PIECES -> List.of(migration.pieceOf(member));
        };
    }

    /** The second word is the key. */
    synchronized Object send(List<?> words) {
        List<String> texts = Run.words(words);
        return node(texts.get(1))
                .sendCommand(
                        () -> texts.get(0).getBytes(UTF_8),
                        texts.stream().skip(1).toArray(String[]::new));
    }

    private Jedis node(String name) {
        return nodes.get(migration.cluster.indexOf(name));
    }

    synchronized void switchWriter(int writer, Writes writes) {
        writers[writer] = writes;
    }

    synchronized boolean exists(String name) {
        return node(name).exists(name);
    }

    String retired() {
        return "{" + key + "}:rkshard-retired";
    }

    /** As eviction or expiry would. */
    synchronized void losePiece(String piece) {
        send(List.of("UNLINK", piece));
        Map<String, String> old = read(List.of(key, retired()));
        IntStream.range(0, MEMBERS)
                .mapToObj(i -> "m" + i)
                .filter(member -> migration.pieceOf(member).equals(piece))
                .forEach(member -> {
                    hit.add(member);
                    if (!Objects.equals(old.get(member), ledger.get(member))) {
                        beyondHelp.add(member);
                    }
                });
    }

    /** A writer that nobody upgraded changes or deletes one member in the old key. */
    synchronized void missPiece(Random random) {
        String member = "m" + (COLD + random.nextInt(MEMBERS - COLD));
        if (type.equals("set") || random.nextBoolean()) {
            send(List.of(type.equals("hash") ? "HDEL" : type.equals("set") ? "SREM" : "ZREM", key, member));
            ledger.remove(member);
        } else {
            send(set(type, key, member, 77_777));
            ledger.put(member, "77777");
        }
    }

    private Map<String, String> read(List<String> names) {
        Map<String, String> all = new HashMap<>();
        for (String name : names) {
            switch (type) {
                case "hash" -> all.putAll(node(name).hgetAll(name));
                case "set" -> node(name).smembers(name).forEach(member -> all.put(member, ""));
                default ->
                    node(name)
                            .zrangeWithScores(name, 0, -1)
                            .forEach(item -> all.put(item.getElement(), Long.toString((long) item.getScore())));
            }
        }
        return all;
    }

    /** The members that the pieces, or else the old key, do not hold as the ledger has them. All, if that layout is gone. */
    synchronized Set<String> wrongIn(boolean pieces) {
        List<String> names = pieces ? migration.pieces() : List.of(key, retired());
        Map<String, String> held = read(names);
        return IntStream.range(0, MEMBERS)
                .mapToObj(i -> "m" + i)
                .filter(member -> !beyondHelp.contains(member)
                        && (held.isEmpty() || !Objects.equals(held.get(member), ledger.get(member))))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The pieces that would expire well before the key should. */
    synchronized List<String> piecesThatExpireEarly() {
        return migration.pieces().stream()
                .filter(piece -> expiry > 0
                        && node(piece).pexpireTime(piece) >= 0
                        && node(piece).pexpireTime(piece) < expiry - 6000)
                .toList();
    }

    @Override
    public void close() {
        stopped = true;
        done.join();
        nodes.forEach(Jedis::close);
    }
}
