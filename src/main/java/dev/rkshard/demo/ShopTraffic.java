package dev.rkshard.demo;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Parallel;
import dev.rkshard.redis.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The demo's clients, each on a thread of its own, at a bounded rate and for a bounded time. */
public final class ShopTraffic implements AutoCloseable {
    /** What the customers do. */
    public enum Mix {
        /** Ordinary orders. */
        SPREAD(0, 0),
        /** One product takes most requests. */
        HOT_SKU(0.75, 0),
        /** A popular product and a busy merchant among the ordinary orders, and a dashboard that recomputes a chart. */
        MIXED(0.4, 0.25),
        /** One product takes most requests, and a worker's searches of a list take the CPU. */
        COSTLY(0.75, 0);

        private final double hotProductShare;
        private final double merchantShare;

        Mix(double hotProductShare, double merchantShare) {
            this.hotProductShare = hotProductShare;
            this.merchantShare = merchantShare;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public static final Duration LONGEST_RUN = Duration.ofHours(1);

    private static final int VISITS_PER_SECOND = 8000;

    /** So many that waiting for a busy master does not hold the rate back. */
    private static final int VISITS_PER_BATCH = 400;

    /** A request costs a server most when it comes alone, as from an application that does not pipeline. */
    private static final int STOREFRONTS = 8;

    private static final int MOST_SALE_VISITS_PER_SECOND = 80_000;
    private static final int MOST_SEARCHES_PER_SECOND = 3000;
    private static final int SEARCHES_PER_BATCH = 20;

    /** So few that the hot product keeps its share of the requests. */
    private static final int MOST_CHARTS_PER_SECOND = 300;

    private static final int CHARTS_PER_BATCH = 2;

    private final Cluster cluster;
    private final Mix mix;
    private final Cancellation stop = new Cancellation();
    private final List<CompletableFuture<Void>> runs = new ArrayList<>();

    /** Starts the steady traffic, which takes a few percent of a core. */
    public ShopTraffic(Cluster cluster, Mix mix) {
        this.cluster = cluster;
        this.mix = mix;

        start("web", 1, LONGEST_RUN, VISITS_PER_SECOND / VISITS_PER_BATCH, (client, random) -> {
            for (int i = 0; i < VISITS_PER_BATCH; i++) {
                visit(client, random.nextDouble(), random);
            }
        });
    }

    /** Makes one master busy for this long, unless the traffic is spread. */
    public void rush(Duration time) {
        switch (mix) {
            case SPREAD -> {}
            case HOT_SKU ->
                start(
                        "storefront",
                        STOREFRONTS,
                        time,
                        MOST_SALE_VISITS_PER_SECOND / STOREFRONTS,
                        (client, random) -> shop(client, Shop.HOT_PRODUCT, random));
            case MIXED ->
                start("dashboard", 1, time, MOST_CHARTS_PER_SECOND / CHARTS_PER_BATCH, (client, random) -> {
                    for (int i = 0; i < CHARTS_PER_BATCH; i++) {
                        client.send(ShopCommand.ZUNIONSTORE, Shop.CHART, 1, Shop.SOLD_TODAY);
                    }
                });
            case COSTLY ->
                start("fulfilment", 1, time, MOST_SEARCHES_PER_SECOND / SEARCHES_PER_BATCH, (client, random) -> {
                    for (int i = 0; i < SEARCHES_PER_BATCH; i++) {
                        String order = Shop.closedOrder(random.nextInt(Shop.ORDERS));
                        client.send(ShopCommand.LREM, Shop.OPEN_ORDERS, 1, order);
                    }
                });
        }
    }

    /** In each round, every one of the clients takes a turn and then waits for its replies. */
    private void start(
            String name, int count, Duration time, int roundsPerSecond, BiConsumer<ShopClient, SplittableRandom> turn) {
        List<ShopClient> clients = Stream.generate(() -> new ShopClient(cluster, name))
                .limit(count)
                .toList();
        Runnable drive = () -> {
            SplittableRandom random = new SplittableRandom(name.hashCode());
            long end = System.nanoTime() + Math.min(time.toNanos(), LONGEST_RUN.toNanos());
            long due = System.nanoTime();
            try {
                while (System.nanoTime() - end < 0 && stop.sleep(Duration.ofNanos(due - System.nanoTime()))) {
                    for (ShopClient client : clients) {
                        turn.accept(client, random);
                        client.flush();
                    }
                    clients.forEach(ShopClient::sync);
                    due += 1_000_000_000 / roundsPerSecond;
                }
            } finally {
                clients.forEach(ShopClient::close);
            }
        };
        runs.add(CompletableFuture.runAsync(drive, task -> Parallel.inBackground("rkshard-demo-" + name, task)));
    }

    private void visit(ShopClient client, double choice, SplittableRandom random) {
        if (choice < mix.hotProductShare) {
            shop(client, Shop.HOT_PRODUCT, random);
        } else if (choice < mix.hotProductShare + mix.merchantShare) {
            client.send(ShopCommand.GET, Shop.merchantOrder(random.nextInt(Shop.MERCHANT_ORDERS)));
        } else {
            browse(client, random);
        }
    }

    private static void shop(ShopClient client, int product, SplittableRandom random) {
        if (random.nextInt(4) > 0) {
            client.send(ShopCommand.GET, Shop.stock(product));
        } else {
            client.send(ShopCommand.INCRBY, Shop.reserved(product, random.nextInt(Shop.BUCKETS)), 1);
        }
    }

    private static void browse(ShopClient client, SplittableRandom random) {
        int choice = random.nextInt(100);
        int order = random.nextInt(Shop.ORDERS);
        if (choice < 50) {
            client.send(ShopCommand.GET, Shop.session(random.nextInt(Shop.SESSIONS)));
        } else if (choice < 70) {
            client.send(ShopCommand.GET, Shop.order(order, "status"));
        } else if (choice < 80) {
            String status = Shop.order(order, "status");
            client.sendNear(status, ShopCommand.MULTI);
            client.send(ShopCommand.HGETALL, Shop.order(order, "items"));
            client.send(ShopCommand.SET, status, "paid");
            client.sendNear(status, ShopCommand.EXEC);
        } else if (choice < 98) {
            shop(client, Shop.product(random.nextInt(Shop.PRODUCTS)), random);
        } else if (choice < 99) {
            client.send(ShopCommand.ZREVRANGE, Shop.RANKING, 0, 9);
        } else {
            client.send(ShopCommand.HGET, Shop.BIG_CART, "sku:" + random.nextInt(Shop.BIG_CART_FIELDS));
        }
    }

    /** A server that went away has ended the traffic already; the scan reports that. */
    @Override
    public void close() {
        stop.cancel();
        runs.forEach(run -> run.exceptionally(failure -> null).join());
    }
}
