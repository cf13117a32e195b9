package dev.rkshard.write.split;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The writes that depend on what the server holds at that instant. Each can be repeated after a lost reply. */
final class Scripts {
    /**
     * Changes members of a collection, each only if it is still as it was read. After the type and the source's TTL come six
     * arguments for each member: its name, whether it was there and with what, whether it should be and with what, and
     * its expiry. Returns how many were changed.
     */
    static final String REPAIR = """
            local key, kind, changed = KEYS[1], ARGV[1], 0
            for i = 3, #ARGV, 6 do
              local member, value, now = ARGV[i], ARGV[i + 4], false
              if kind == 'hash' then now = redis.call('HGET', key, member)
              elseif kind == 'zset' then now = redis.call('ZSCORE', key, member)
              elseif redis.call('SISMEMBER', key, member) == 1 then now = '' end
              if now == (ARGV[i + 1] == '1' and ARGV[i + 2]) then
                changed = changed + 1
                if ARGV[i + 3] == '0' then
                  redis.call(kind == 'hash' and 'HDEL' or kind == 'zset' and 'ZREM' or 'SREM', key, member)
                elseif kind == 'zset' then redis.call('ZADD', key, value, member)
                elseif kind == 'set' then redis.call('SADD', key, member)
                else
                  redis.call('HSET', key, member, value)
                  if ARGV[i + 5] ~= '-1' then redis.call('HPEXPIREAT', key, ARGV[i + 5], 'FIELDS', 1, member) end
                end
              end
            end
            if ARGV[2] ~= '-1' and redis.call('PTTL', key) == -1 then redis.call('PEXPIRE', key, ARGV[2]) end
            return changed
            """;

    /** Takes the state key; the plan, the phase expected, the next phase, and fields with values. Returns 0 if someone came between. */
    static final String ADVANCE = """
            local state = redis.call('HMGET', KEYS[1], 'plan', 'phase')
            local phase = state[2] or 'NONE'
            if (state[1] and state[1] ~= ARGV[1]) or (phase ~= ARGV[2] and phase ~= ARGV[3]) then return 0 end
            redis.call('HSET', KEYS[1], 'plan', ARGV[1], 'phase', ARGV[3], unpack(ARGV, 4))
            return 1
            """;

    /**
     * Takes the source, retired and state keys; the plan, the phase expected, and fields with values. The expiry is
     * recorded first, since a script that fails halfway is not undone. Returns 0 if nothing was done.
     */
    static final String RETIRE = """
            local state = redis.call('HMGET', KEYS[3], 'plan', 'phase')
            local ttl, time = redis.call('PTTL', KEYS[1]), redis.call('TIME')
            if (state[1] and state[1] ~= ARGV[1]) or (state[2] or 'NONE') ~= ARGV[2] then return 0 end
            if ttl == -2 or redis.call('EXISTS', KEYS[2]) == 1 then return 0 end
            local expiry = ttl < 0 and -1 or time[1] * 1000 + math.floor(time[2] / 1000) + ttl
            redis.call('HSET', KEYS[3], 'plan', ARGV[1], 'expiry', string.format('%.0f', expiry), unpack(ARGV, 3))
            redis.call('RENAMENX', KEYS[1], KEYS[2])
            redis.call('HSET', KEYS[3], 'phase', 'RETIRED')
            redis.call('PERSIST', KEYS[2])
            return 1
            """;

    /**
     * Takes the same three keys. Returns 0 if the name is taken, 1 when restored, 2 when restored without an expiry that has
     * passed, which would have freed the key on the spot, and 3 when restored without the state that held its expiry.
     */
    static final String RESTORE = """
            local state = redis.call('HMGET', KEYS[3], 'phase', 'expiry')
            if (state[1] and state[1] ~= 'RETIRED') or redis.call('EXISTS', KEYS[2]) == 0 then return 1 end
            if redis.call('RENAMENX', KEYS[2], KEYS[1]) == 0 then return 0 end
            if not state[1] then return 3 end
            local expiry, time = tonumber(state[2]), redis.call('TIME')
            local overdue = expiry >= 0 and expiry <= (time[1] + 2) * 1000
            redis.call('HSET', KEYS[3], 'phase', 'COPIED')
            if expiry >= 0 and not overdue then redis.call('PEXPIREAT', KEYS[1], state[2]) end
            return overdue and 2 or 1
            """;

    /** Takes the same three keys, and whether the retired key was checked. Returns 0 if the source is there. */
    static final String PURGE = """
            if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
            if ARGV[1] == 'true' then redis.call('UNLINK', KEYS[2]) end
            redis.call('UNLINK', KEYS[3])
            return 1
            """;

    private Scripts() {}

    static Request request(String script, List<KeyName> keys, Object... rest) {
        List<Object> arguments = new ArrayList<>(List.of(script, keys.size()));
        arguments.addAll(keys);
        Collections.addAll(arguments, rest);
        return new Request(keys.get(0), WriteCommand.EVAL, arguments);
    }
}
