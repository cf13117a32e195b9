package dev.rkshard.demo;

import dev.rkshard.base.Cancellation;
import dev.rkshard.redis.Cluster;
import java.time.Duration;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** The demo's customers, on a thread of their own, at a fixed rate and for a bounded time. */
public final class ShopTraffic implements AutoCloseable {
    /** What the customers do. */
    public enum Mix {
        /** Ordinary orders. */
        SPREAD(0, 0),
        /** One product takes most requests. */
        HOT_SKU(0.75, 0),
        /** A popular product and a busy merchant among the ordinary orders. */
        MIXED(0.35, 0.25);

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
    private static final int VISITS_PER_BATCH = 40;

    private final Cancellation stop = new Cancellation();
    private final CompletableFuture<Void> run;

    public ShopTraffic(Cluster cluster, Mix mix) {
        run = CompletableFuture.runAsync(() -> drive(cluster, mix), task -> {
            Thread thread = new Thread(task, "rkshard-demo-traffic");
            thread.setDaemon(true);
            thread.start();
        });
    }

    private void drive(Cluster cluster, Mix mix) {
        SplittableRandom random = new SplittableRandom(1);
        long start = System.nanoTime();
        try (ShopClient client = new ShopClient(cluster)) {
            for (long visits = 0; visits < LONGEST_RUN.toSeconds() * VISITS_PER_SECOND; visits += VISITS_PER_BATCH) {
                if (!stop.sleep(
                        Duration.ofNanos(start + visits * 1_000_000_000 / VISITS_PER_SECOND - System.nanoTime()))) {
                    return;
                }
                for (int i = 0; i < VISITS_PER_BATCH; i++) {
                    visit(client, mix, random);
                }
                client.sync();
            }
        }
    }

    private static void visit(ShopClient client, Mix mix, SplittableRandom random) {
        double choice = random.nextDouble();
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
        run.exceptionally(failure -> null).join();
    }
}
