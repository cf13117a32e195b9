package dev.rkshard.redis;

import dev.rkshard.model.traffic.Client;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CLIENT LIST, in replies of bounded size. Of very many connections it lists only the newest. */
public final class ClientList {
    /** A client takes the server about 3 microseconds and 350 bytes to describe. */
    public static final int CLIENTS_PER_CALL = 500;

    public static final int BYTES_PER_CLIENT = 350;
    /** Up to here one plain call is still quick, and finds connections of any age. */
    public static final int CLIENTS_AT_ONCE = 2000;
    /** With more clients than one call may describe, so many of the newest ids are asked for. */
    private static final int MOST_IDS = 50_000;

    /** One connection. */
    public record Entry(Map<String, String> fields) {
        static Entry parse(String line) {
            Map<String, String> fields = new HashMap<>();
            for (String field : line.split(" ", -1)) {
                String[] pair = field.split("=", 2);
                fields.put(pair[0], pair[pair.length - 1]);
            }
            return new Entry(fields);
        }

        public String text(String field) {
            return fields.getOrDefault(field, "");
        }

        /** 0 if the server does not give it. */
        public long number(String field) {
            return text(field).matches("\\d{1,18}") ? Long.parseLong(text(field)) : 0;
        }

        public Client client() {
            return new Client(
                    Client.labelOf(text("name")),
                    Client.labelOf(text("user")),
                    Client.labelOf(text("lib-name")),
                    Client.hostOf(text("addr")));
        }
    }

    private final NodeConnection connection;
    private int calls;
    private long replyBytes;
    private int listed;

    public ClientList(NodeConnection connection) {
        this.connection = connection;
    }

    /** In one call. Null if this user may not ask. */
    public @Nullable Stream<Entry> all() {
        listed = 0;
        List<String> lines = page(List.of());
        return lines == null ? null : lines.stream().map(Entry::parse);
    }

    /** About so many, in several calls. Null if this user may not ask. */
    public @Nullable Stream<Entry> newest(long clients) {
        listed = 0;
        Long newest = connection.call(ReadCommand.CLIENT_ID).longOrNull();
        if (newest == null) {
            return null;
        }
        List<String> lines = new ArrayList<>();
        for (long last = newest; last > Math.max(0, newest - MOST_IDS) && listed < clients; last -= CLIENTS_PER_CALL) {
            List<String> page = page(Stream.<Object>concat(
                            Stream.of("ID"),
                            LongStream.rangeClosed(Math.max(1, last - CLIENTS_PER_CALL + 1), last)
                                    .boxed())
                    .toList());
            if (page == null) {
                return null;
            }
            lines.addAll(page);
        }
        return lines.stream().map(Entry::parse);
    }

    private @Nullable List<String> page(List<Object> arguments) {
        Reply reply = connection.call(ReadCommand.CLIENT_LIST, arguments.toArray());
        calls++;
        if (reply.isError()) {
            return null;
        }
        List<String> lines = reply.asText().lines().toList();
        replyBytes += reply.asBytes().length;
        listed += lines.size();
        return lines;
    }

    /** By the last listing. */
    public int listed() {
        return listed;
    }

    public int calls() {
        return calls;
    }

    public long replyBytes() {
        return replyBytes;
    }
}
