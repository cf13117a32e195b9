package dev.rkshard.write.split;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NoTouch;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gets requests to their masters, pipelined and paced, through redirects and failovers. Not thread-safe. */
final class Masters implements AutoCloseable {
    private static final int ARGUMENTS_PER_EXCHANGE = 1200;
    private static final int REDIRECTS_WITHOUT_PAUSE = 2;
    private static final Duration PAUSE = Duration.ofMillis(200);

    /**
     * A reply, and the connection that it came on. A cursor holds only on the same one.
     */
    record Answer(Reply reply, NodeConnection from) {}

    private record Route(Address node, boolean asking) {}

    private final Cluster cluster;
    private final int db;
    private final SplitSettings settings;
    private final Map<Address, Pacer> pacers = new HashMap<>();
    private final Map<Integer, Address> owners = new HashMap<>();
    private long lostConnections;

    Masters(Cluster cluster, int db, SplitSettings settings) {
        this.cluster = cluster;
        this.db = db;
        this.settings = settings;
    }

    Reply call(Request request) {
        return run(List.of(request)).get(0);
    }

    /** The requests may run in any order. An error fails them all. */
    List<Reply> run(List<Request> requests) {
        List<Answer> answers = attempt(requests);
        return IntStream.range(0, requests.size())
                .mapToObj(i -> require(requests.get(i), answers.get(i)))
                .toList();
    }

    static Reply require(Request request, Answer answer) {
        if (answer.reply().isError()) {
            throw NodeFailure.refusal(answer.from().address(), request.command(), answer.reply());
        }
        return answer.reply();
    }

    /** An error that will not pass comes back as a reply. */
    Answer attempt(Request request) {
        return attempt(List.of(request)).get(0);
    }

    private List<Answer> attempt(List<Request> requests) {
        Delivery delivery = new Delivery(requests);
        long deadline = 0;
        for (int round = 0; !delivery.sendRound(); round++) {
            deadline = round == 0 ? System.nanoTime() + settings.retryFor().toNanos() : deadline;
            if (round >= REDIRECTS_WITHOUT_PAUSE) {
                if (System.nanoTime() - deadline > 0) {
                    throw Failure.access(delivery.trouble + " Gave up after " + Units.duration(settings.retryFor())
                            + "; it is safe to run this command again.");
                }
                cluster.cancellation().sleep(PAUSE);
            }
            cluster.cancellation().throwIfCancelled();
            if (delivery.suspect != null) {
                cluster.refresh(delivery.suspect);
                owners.clear();
                delivery.suspect = null;
            }
        }
        return Arrays.asList(delivery.answers);
    }

    /** Rises when a master may have failed, taking with it writes that no replica had yet. */
    long lostConnections() {
        return lostConnections;
    }

    /** The key's master, as far as is known. */
    Address ownerOf(KeyName key) {
        return owners.computeIfAbsent(key.slot(), slot -> {
            Topology.Shard shard = cluster.topology().ownerOf(slot);
            if (shard == null) {
                throw Failure.access("No master owns slot " + slot + ", the slot of " + key.abbreviated() + ".");
            }
            return shard.master().address();
        });
    }

    /** A connection of the caller's own, in the plan's database. */
    NodeConnection open(Address node) {
        NodeConnection connection = cluster.open(node);
        if (db != 0) {
            connection.require(ReadCommand.SELECT, db);
        }
        NoTouch.forWriting(connection);
        return connection;
    }

    @Override
    public void close() {
        pacers.values().forEach(pacer -> pacer.connection().close());
    }

    /** One list of requests on its way. */
    private final class Delivery {
        private final List<Request> requests;
        private final Answer[] answers;
        private final Map<Integer, Route> redirects = new HashMap<>();
        private String trouble = "";
        private @Nullable Address suspect;

        Delivery(List<Request> requests) {
            this.requests = requests;
            this.answers = new Answer[requests.size()];
        }

        /** Returns whether all are answered now. */
        boolean sendRound() {
            Map<Route, List<Integer>> open = new HashMap<>();
            for (int i = 0; i < answers.length; i++) {
                if (answers[i] == null) {
                    Route redirect = redirects.remove(i);
                    Route route = redirect != null
                            ? redirect
                            : new Route(ownerOf(requests.get(i).key()), false);
                    open.computeIfAbsent(route, unused -> new ArrayList<>()).add(i);
                }
            }
            open.forEach(this::send);
            return Arrays.stream(answers).allMatch(Objects::nonNull);
        }

        private void send(Route route, List<Integer> indexes) {
            try {
                Pacer pacer = pacers.computeIfAbsent(
                        route.node(), node -> new Pacer(open(node), settings.maxLoadPercent(), cluster.cancellation()));
                pacer.connection().setAsking(route.asking());
                int next = 0;
                while (next < indexes.size()) {
                    int first = next;
                    for (int sent = 0; next < indexes.size() && sent < ARGUMENTS_PER_EXCHANGE; next++) {
                        Request request = requests.get(indexes.get(next));
                        pacer.connection()
                                .send(request.command(), request.arguments().toArray());
                        sent += request.arguments().size();
                    }
                    for (Reply reply : pacer.exchange(next - first)) {
                        accept(indexes.get(first++), new Answer(reply, pacer.connection()));
                    }
                }
            } catch (NodeFailure e) {
                if (!e.mayPass()) {
                    throw e;
                }
                Pacer lost = pacers.remove(route.node());
                if (lost != null) {
                    lost.connection().close();
                }
                lostConnections++;
                trouble = e.getMessage();
                suspect = route.node();
            }
        }

        private void accept(int index, Answer answer) {
            Reply reply = answer.reply();
            String error = requireNonNullElse(reply.error(), "");
            Address node = answer.from().address();
            // A script gets the last of these for a key of a migrating slot.
            if (!reply.isRedirect() && !reply.isUnavailable() && !error.contains("non local key")) {
                answers[index] = answer;
                return;
            }
            trouble = node + " keeps answering " + error.replaceAll("\\.?$", "") + ".";
            if (!reply.isError("ASK ")) {
                suspect = node;
            }
            if (reply.isRedirect()) {
                String place = error.substring(error.lastIndexOf(' ') + 1).replaceFirst("^\\?", "");
                int colon = place.lastIndexOf(':');
                Address target = new Address(
                        colon == 0 ? node.host() : place.substring(0, colon),
                        Integer.parseInt(place.substring(colon + 1)));
                redirects.put(index, new Route(target, reply.isError("ASK ")));
            }
        }
    }
}
