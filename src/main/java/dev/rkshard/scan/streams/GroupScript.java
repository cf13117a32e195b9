package dev.rkshard.scan.streams;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.StreamGroup;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sums up a stream's groups inside the server. XINFO has no limit of its own, so the script lists only what it knows to be
 * few, and answers with a bounded number of rows.
 */
final class GroupScript {
    /** Listing a group or a consumer takes about 1.4 microseconds. */
    private static final int MOST_LISTED = 5000;

    private static final int MOST_ROWS = 256;
    private static final int LONGEST_NAME = 256;

    private static final String SOURCE = """
            local key, most, mostRows, longest = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
            local function map(list)
              local fields = {}
              for i = 1, #list, 2 do fields[list[i]] = list[i + 1] end
              return fields
            end
            if redis.call('TYPE', key).ok ~= 'stream' then return false end
            local length = redis.call('XLEN', key)
            if ARGV[5] == 'true' then
              local count = map(redis.call('XINFO', 'STREAM', key)).groups
              collectgarbage()
              if count > most then return {length, count, false, false, {}} end
            end
            local groups, pending, consumers = redis.call('XINFO', 'GROUPS', key), 0, 0
            if #groups > 2 * most then return {length, #groups, false, false, {}} end
            for i = 1, #groups do
              local group = map(groups[i])
              if group['last-delivered-id'] == '0-0' then group.lag = length end
              group.weight = group.pending + group.consumers + (group.lag or 0) / (length + 1)
              pending, consumers, groups[i] = pending + group.pending, consumers + group.consumers, group
            end
            if #groups > mostRows then table.sort(groups, function(a, b) return a.weight > b.weight end) end
            local rows, left = {}, most
            for i = 1, math.min(#groups, mostRows) do
              local group, seen = groups[i], false
              if group.consumers <= left then
                left = left - group.consumers
                local idle, least, bytes, widest, top, held = 0, false, 0, 0, false, 0
                for _, row in ipairs(redis.call('XINFO', 'CONSUMERS', key, group.name)) do
                  local one = map(row)
                  if one.idle >= tonumber(ARGV[4]) then idle = idle + 1 end
                  if one.pending > held then top, held = one.name:sub(1, longest), one.pending end
                  least, bytes, widest = math.min(least or one.idle, one.idle), bytes + #one.name, math.max(widest, #one.name)
                end
                seen = {idle, least, bytes, widest, top}
              end
              rows[i] = {group.name:sub(1, longest), group.pending, group.consumers, group['entries-read'] or false,
                group.lag or false, seen}
            end
            local count = #groups
            groups = nil
            if count + most - left > 500 then collectgarbage() end
            return {length, count, pending, consumers, rows}
            """;

    /**
     * The answer for one stream.
     *
     * @param pending null, as {@code consumers} is, if the groups were only counted
     */
    record Summary(
            long entries,
            long groups,
            @Nullable Long pending,
            @Nullable Long consumers,
            List<Row> rows) {}

    /** One group. Its consumers are null if they were too many to list. */
    record Row(
            KeyName name,
            long pending,
            long consumers,
            @Nullable Long read,
            @Nullable Long lag,
            @Nullable Consumers seen) {}

    /** What a group's consumers come to. */
    record Consumers(
            long idle,
            @Nullable Long leastIdleMillis,
            long nameBytes,
            long longestName,
            @Nullable KeyName top) {}

    private GroupScript() {}

    /**
     * @param countFirst whether the groups may be very many. Only XINFO STREAM counts them, and it makes the server copy the
     *     first and last entry, which stay inside the script
     */
    static void send(NodeConnection connection, ServerInfo info, KeyName key, boolean countFirst) {
        connection.send(
                PageScript.evalOf(info),
                SOURCE,
                1,
                key,
                MOST_LISTED,
                MOST_ROWS,
                LONGEST_NAME,
                StreamGroup.IDLE.toMillis(),
                countFirst);
    }

    static Summary read(Reply reply) {
        List<Reply> parts = reply.asList();
        return new Summary(
                parts.get(0).asLong(),
                parts.get(1).asLong(),
                parts.get(2).longOrNull(),
                parts.get(3).longOrNull(),
                parts.get(4).asList().stream().map(row -> row(row.asList())).toList());
    }

    private static Row row(List<Reply> parts) {
        return new Row(
                KeyName.of(parts.get(0).asBytes()),
                parts.get(1).asLong(),
                parts.get(2).asLong(),
                parts.get(3).longOrNull(),
                parts.get(4).longOrNull(),
                parts.get(5).isNil() ? null : consumers(parts.get(5).asList()));
    }

    private static Consumers consumers(List<Reply> parts) {
        return new Consumers(
                parts.get(0).asLong(),
                parts.get(1).longOrNull(),
                parts.get(2).asLong(),
                parts.get(3).asLong(),
                parts.get(4).isNil() ? null : KeyName.of(parts.get(4).asBytes()));
    }
}
