package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class CartSampleIT {
    @Test
    void theSampleUpdatesOnePieceAtomically(@TempDir Path folder) throws IOException {
        TestCluster cluster = TestCluster.shared();
        cluster.owner("cart:1001").hset("cart:1001", "sku:1", "1:100");
        cluster.owner("cart:1001:recent").zadd("cart:1001:recent", 1, "sku:1");
        cluster.owner("cart:1001:amount").set("cart:1001:amount", "100");
        String items = new Migration(
                        cluster,
                        folder,
                        "cart:1001",
                        "--no-scan",
                        "--with",
                        "cart:1001:recent",
                        "--with",
                        "cart:1001:amount")
                .pieceOf("sku:731");
        List<String> keys = List.of(items, items.replace(":item", ":recent"), items.replace(":item", ":amount"));
        String script = Files.readString(Path.of("samples/cart-set-quantity.lua"));
        Jedis node = cluster.owner(items);
        Function<String, Object> setQuantity =
                quantity -> node.eval(script, keys, List.of("sku:731", quantity, "1999", "17"));

        assertThat(setQuantity.apply("2")).isEqualTo(3998L);
        assertThat(setQuantity.apply("3")).isEqualTo(5997L);
        assertThatThrownBy(() -> setQuantity.apply("1.5")).hasMessageContaining("whole numbers");
        assertThat(node.hget(items, "sku:731")).isEqualTo("3:1999");
        assertThat(node.zscore(keys.get(1), "sku:731")).isEqualTo(17);
        assertThat(setQuantity.apply("0")).isEqualTo(0L);
        assertThat(node.exists(items, keys.get(1))).isZero();
    }
}
