import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Fills two map caches and one that is bounded, then takes a lock over and over until its input ends. */
class UseRedisson {
    public static void main(String[] arguments) throws Exception {
        Config config = new Config();
        config.useClusterServers().addNodeAddress("redis://" + arguments[0]).setMasterConnectionMinimumIdleSize(1).setSlaveConnectionMinimumIdleSize(1);
        RedissonClient client = Redisson.create(config);
        for (String name : new String[] {"prices", "{eu}:rates", "bounded"}) {
            RMapCache<Integer, String> map = client.getMapCache(name);
            if (name.equals("bounded")) {
                map.setMaxSize(50);
            }
            for (int i = 0; i < 300; i++) {
                map.fastPut(i, "value", 1, TimeUnit.HOURS, 1, TimeUnit.HOURS);
            }
        }
        Thread locker = new Thread(() -> {
            RLock lock = client.getLock("checkout");
            while (true) {
                lock.lock();
                lock.unlock();
            }
        });
        locker.start();
        System.out.println("ready");
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
