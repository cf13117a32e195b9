package dev.rkshard.write.split;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the members of one collection in batches. When another server takes over, it starts again from the beginning. */
final class MemberScan {
    static final int BATCH_MEMBERS = 2000;
    static final int BATCH_BYTES = 512 * 1024;

    private static final int PAGE_MEMBERS = 250;
    private static final int PAGE_BYTES = 64 * 1024;

    /** Receives a member, and its size with its value. */
    interface Found {
        Member member(KeyName name, long bytes);
    }

    private final Masters masters;
    private final KeyName key;
    private final ReadCommand command;
    private final Found found;
    private String cursor = "0";
    private @Nullable NodeConnection server;
    private boolean done;
    private int pageSize = 4;
    private double recentBytes;

    MemberScan(Masters masters, KeyName key, KeyType type, Found found) {
        this.masters = masters;
        this.key = key;
        this.found = found;
        this.command = type.equals(KeyType.HASH)
                ? ReadCommand.HSCAN
                : type.equals(KeyType.SET) ? ReadCommand.SSCAN : ReadCommand.ZSCAN;
    }

    boolean hasNext() {
        return !done;
    }

    List<Member> next() {
        List<Member> batch = new ArrayList<>();
        for (long bytes = 0; !done && batch.size() < BATCH_MEMBERS && bytes < BATCH_BYTES; ) {
            bytes += readPage(batch);
        }
        return batch;
    }

    private long readPage(List<Member> batch) {
        Request request = Request.on(key, command, cursor, "COUNT", pageSize);
        Masters.Answer answer = masters.attempt(request);
        List<Reply> reply = Masters.require(request, answer).asList();
        boolean foreignCursor = !cursor.equals("0") && !answer.from().equals(server);
        server = answer.from();
        if (foreignCursor) {
            cursor = "0";
            return 0;
        }
        cursor = reply.get(0).asText();
        done = cursor.equals("0");
        List<Reply> items = reply.get(1).asList();
        int step = command == ReadCommand.SSCAN ? 1 : 2;
        long pageBytes = 0;
        for (int i = 0; i < items.size(); i += step) {
            byte[] member = items.get(i).asBytes();
            long bytes = member.length + (step == 1 ? 0L : items.get(i + 1).asBytes().length);
            batch.add(found.member(KeyName.of(member), bytes));
            pageBytes += bytes;
        }
        recentBytes = Math.max(recentBytes * 0.9, (double) pageBytes * step / Math.max(1, items.size()));
        pageSize = (int) Math.max(1, Math.min(Math.min(PAGE_MEMBERS, pageSize * 4), PAGE_BYTES / (1 + recentBytes)));
        return pageBytes;
    }
}
