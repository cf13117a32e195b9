import java.time.Duration;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.session.Session;
import org.springframework.session.SessionRepository;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.RedisSessionRepository;

/** Stores sessions with an index under a namespace of its own, more without one, and two cached results. */
class UseSpring {
    public static void main(String[] arguments) {
        String[] address = arguments[0].split(":");
        LettuceConnectionFactory connections = new LettuceConnectionFactory(address[0], Integer.parseInt(address[1]));
        connections.afterPropertiesSet();
        RedisTemplate<String, Object> redis = new RedisTemplate<>();
        redis.setConnectionFactory(connections);
        redis.setKeySerializer(RedisSerializer.string());
        redis.setHashKeySerializer(RedisSerializer.string());
        redis.afterPropertiesSet();

        RedisIndexedSessionRepository indexed = new RedisIndexedSessionRepository(redis);
        indexed.setRedisKeyNamespace("shop:web");
        fill(indexed);
        fill(new RedisSessionRepository(redis));

        RedisCacheConfiguration lasting = RedisCacheConfiguration.defaultCacheConfig();
        RedisCacheManager caches = RedisCacheManager.builder(connections)
                .withCacheConfiguration("expiring", lasting.entryTtl(Duration.ofHours(1)))
                .build();
        caches.afterPropertiesSet();
        caches.getCache("catalog").put(SimpleKey.EMPTY, "c".repeat(2_000_000));
        caches.getCache("expiring").put(SimpleKey.EMPTY, "small");
        System.exit(0);
    }

    private static <S extends Session> void fill(SessionRepository<S> sessions) {
        for (int i = 0; i < 250; i++) {
            S session = sessions.createSession();
            session.setAttribute(RedisIndexedSessionRepository.PRINCIPAL_NAME_INDEX_NAME, "robot");
            sessions.save(session);
        }
    }
}
