package dev.rkshard.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.redis.Cluster;
import java.util.UUID;

/** The demo's data: an ordinary shop with four design mistakes. The same seed gives the same keys every time. */
public final class Shop {
    static final int SESSIONS = 30_000;
    static final int ORDERS = 15_000;
    static final int MERCHANT_ORDERS = 50_000;
    static final int PRODUCTS = 200;
    static final int BUCKETS = 16;
    static final int HOT_PRODUCT = 731;
    static final String BIG_CART = "cart:1001";
    static final int BIG_CART_FIELDS = 200_000;
    static final String RANKING = "ranking:sales";
    static final int RANKED = 150_000;

    /** On the hot product's master, and under the limit for a big list. */
    static final String OPEN_ORDERS = "orders:open";

    /** These two are on that master as well. */
    static final String SOLD_TODAY = "{sales}:today";

    static final String CHART = "{sales}:chart";

    private static final int SOLD = 5000;
    private static final int OPEN = 9000;
    private static final int FIRST_PRODUCT = 600;
    private static final int SMALL_CARTS = 3000;
    private static final int DAY_SECONDS = 86_400;

    private Shop() {}

    public static void load(Cluster cluster) {
        try (ShopClient client = new ShopClient(cluster, "importer")) {
            for (int i = 0; i < SESSIONS; i++) {
                client.send(ShopCommand.SET, session(i), "s".repeat(120 + i % 200), "EX", DAY_SECONDS);
            }
            for (int i = 0; i < ORDERS; i++) {
                client.send(ShopCommand.SET, order(i, "status"), i % 5 == 0 ? "open" : "paid");
                client.send(ShopCommand.HSET, order(i, "items"), sku(i), 1 + i % 3, sku(i * 7 + 1), 1);
            }
            for (int i = 0; i < SMALL_CARTS; i++) {
                client.send(ShopCommand.HSET, "cart:" + (2000 + i), "sku:" + i, cartLine(i));
            }
            for (int i = 0; i < BIG_CART_FIELDS; i++) {
                client.send(ShopCommand.HSET, BIG_CART, "sku:" + i, cartLine(i));
            }
            for (int i = 0; i < RANKED; i++) {
                client.send(ShopCommand.ZADD, RANKING, i * 7919L % 100_003, "product:" + i);
            }
            for (int i = 0; i < MERCHANT_ORDERS; i++) {
                client.send(ShopCommand.SET, merchantOrder(i), "o".repeat(300 + i % 120));
            }
            for (int i = 0; i < PRODUCTS; i++) {
                client.send(ShopCommand.SET, stock(product(i)), 1_000_000);
                for (int bucket = 0; bucket < BUCKETS; bucket++) {
                    client.send(ShopCommand.SET, reserved(product(i), bucket), 0);
                }
            }
            for (int i = 0; i < OPEN; i++) {
                client.send(ShopCommand.RPUSH, OPEN_ORDERS, orderId(i));
            }
            for (int i = 0; i < SOLD; i++) {
                client.send(ShopCommand.ZADD, SOLD_TODAY, i * 7919L % 1009, "product:" + i);
            }
            client.sync();
        }
    }

    /** An order that is not among the open ones, so that a search reads them all. */
    static String closedOrder(int index) {
        return orderId(OPEN + index);
    }

    private static String orderId(int index) {
        return "o-" + (100_000 + index);
    }

    static int product(int index) {
        return FIRST_PRODUCT + index % PRODUCTS;
    }

    static String session(int index) {
        return "session:" + UUID.nameUUIDFromBytes(("session" + index).getBytes(UTF_8));
    }

    static String order(int index, String part) {
        return "order:{" + orderId(index) + "}:" + part;
    }

    static String merchantOrder(int index) {
        return "{shop:1}:order:" + (500_000 + index);
    }

    static String stock(int product) {
        return "inventory:{sku-" + product + "}:stock";
    }

    static String reserved(int product, int bucket) {
        return "inventory:{sku-" + product + "}:reserved:{shard-" + (bucket < 10 ? "0" : "") + bucket + "}";
    }

    private static String sku(int index) {
        return "sku-" + product(index);
    }

    private static String cartLine(int index) {
        return "{\"qty\":" + (1 + index % 4) + ",\"cents\":" + (199 + index % 9000) + ",\"addedAt\":"
                + (1_790_000_000 + index) + "}";
    }
}
