package dev.rkshard.scan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.memory.MemoryModel;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.PageLimit;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Searches a long hash, page by page, for the large fields that its sample missed or scaled up. It copies no value. */
final class LargeFields {
    /** Returns the cursor, the lengths of the ordinary fields' names and values, and those of the large ones with an id. */
    private static final String SOURCE = """
            local page = ARGV[2] == 'draw' and {'draw', redis.call('HRANDFIELD', KEYS[1], -ARGV[1])}
              or redis.call('HSCAN', KEYS[1], ARGV[2], 'COUNT', ARGV[1], 'NOVALUES')
            local ordinary, large, bytes = {}, {}, 0
            for _, name in ipairs(page[2]) do
              local value = #name < 65536 and redis.call('HSTRLEN', KEYS[1], name) or 0
              bytes = bytes + #name + 100
              if #name + value < 65536 then
                ordinary[#ordinary + 1] = #name
                ordinary[#ordinary + 1] = value
              else
                large[#large + 1] = {#name, value, redis.sha1hex(name:sub(1, 65536)) .. #name}
              end
            end
            local cursor = page[1]
            page = nil
            if bytes > 262144 then collectgarbage() else collectgarbage('step', bytes / 1024) end
            return {cursor, ordinary, large}
            """;
    /** So many random draws for each field miss one in 400. */
    private static final int DRAWS_PER_FIELD = 6;

    private final Measurement key;
    private final long estimate;
    private final long length;
    private final MemoryModel model;
    private final DoubleSummaryStatistics ordinary = new DoubleSummaryStatistics();
    private final Map<String, Double> large = new HashMap<>();
    /** Before Redis 7.4 only HRANDFIELD names fields without their values. */
    final boolean draws;

    private String cursor;

    LargeFields(Measurement key, ScannedNode node) {
        this.key = key;
        estimate = key.size.weight();
        length = requireNonNull(key.size.elements());
        model = MemoryModel.of(node.info.build(), true);
        draws = !node.info.has(ServerFacts.HSCAN_NOVALUES);
        cursor = draws ? "draw" : "0";
    }

    /** Reads a page, and corrects the key's size if it can. Returns whether there is more to read. */
    boolean next(ScannedNode node) {
        ReadCommand eval = PageScript.evalOf(node.info);
        Reply reply = node.pacer.call(eval, SOURCE, 1, key.name, node.info.isFull() ? 100 : 1000, cursor);
        if (reply.isError()) {
            return false;
        }
        cursor = reply.asList().get(0).asText();
        List<Reply> lengths = reply.asList().get(1).asList();
        for (int i = 0; i < lengths.size(); i += 2) {
            ordinary.accept(bytes(lengths, i));
        }
        boolean giantName = false;
        for (Reply field : reply.asList().get(2).asList()) {
            large.put(field.asList().get(2).asText(), bytes(field.asList(), 0));
            giantName |= field.asList().get(0).asLong() > PageLimit.GIANT_BYTES;
        }
        correct();
        // A giant name has cost its copy, which must not happen again.
        return !giantName
                && !(draws ? lengths.isEmpty() : cursor.equals("0"))
                && ordinary.getCount() < DRAWS_PER_FIELD * length;
    }

    private double bytes(List<Reply> lengths, int at) {
        return model.elementBytes(
                KeyType.HASH, lengths.get(at).asLong(), lengths.get(at + 1).asLong());
    }

    private void correct() {
        DoubleSummaryStatistics found =
                large.values().stream().mapToDouble(bytes -> bytes).summaryStatistics();
        double bytes = ordinary.getAverage() * (length - large.size())
                + found.getSum()
                + (double) model.tableBytes(KeyType.HASH, length);
        // While more may be unseen, the estimate is lowered only by what the sample made of the largest.
        boolean explained = bytes + found.getMax() * ((double) length / KeySizer.SAMPLES - 1) >= 0.95 * estimate;
        if (!large.isEmpty() && (explained || ordinary.getCount() + large.size() >= (draws ? 3 : 0.99) * length)) {
            key.size = key.size.withBytes(Math.round(bytes), false);
        }
    }
}
