package dev.rkshard.rdb.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.files.InputFile;
import dev.rkshard.memory.Allocator;
import dev.rkshard.model.cluster.ServerBuild;
import dev.rkshard.redis.ServerFacts;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a dump says of itself and of the server that wrote it. It fills as the dump is read. */
public final class DumpHeader {
    static final int MAGIC_BYTES = 9;
    /** The start of a command in an append-only file, or of the time before one. */
    static final String COMMANDS = "(?s)(\\*\\d+\r\n|#TS:).*";

    private static final Pattern MAGIC = Pattern.compile("REDIS(?!0000)(\\d{4})|VALKEY(\\d{3})");
    private static final Set<String> KEPT_FIELDS = Set.of(
            "redis-ver",
            "valkey-ver",
            "redis-bits",
            "ctime",
            "used-mem",
            "repl-id",
            "repl-offset",
            "aof-base",
            "aof-preamble");
    /** The first release to write each version of the format, from 6. */
    private static final List<String> RELEASES = List.of("2.6", "3.2", "4.0", "5.0", "7.0", "7.2", "7.4", "8.6");

    private final String magic;
    private final int version;
    private final Map<String, String> fields = new HashMap<>();

    /** Only a node of a cluster writes it, from Redis 7.4 and Valkey 8.0. */
    public boolean hasSlotInfo;

    public boolean checksumOff;
    public long inlineCommands;
    /** Of the commands that follow the dump, in an append-only file that is all one. */
    public long appendedBytes;

    private DumpHeader(String magic, int version) {
        this.magic = magic;
        this.version = version;
    }

    static DumpHeader read(DumpInput in) {
        int length = in.fill(MAGIC_BYTES);
        String magic = new String(in.buffer, in.position, length, ISO_8859_1);
        Matcher match = MAGIC.matcher(magic);
        if (!match.matches()) {
            int head = in.fill(InputFile.TAR_HEAD);
            throw in.damaged(
                    InputFile.isTar(Arrays.copyOf(in.buffer, head))
                            ? "it is no RDB file but a tar archive; unpack it with tar -xf and give --rdb the folder"
                            : whyNoDump(magic));
        }
        in.skip(MAGIC_BYTES);
        return new DumpHeader(magic, Integer.parseInt(requireNonNullElse(match.group(1), match.group(2))));
    }

    private static String whyNoDump(String start) {
        if (start.isEmpty()) {
            return "it is empty, and no RDB file";
        }
        if (start.length() < MAGIC_BYTES && (start.matches("(REDIS|VALKEY)\\d*") || "REDIS".startsWith(start))) {
            return "it ends within the header of an RDB file; it is truncated";
        }
        if (start.matches(COMMANDS)) {
            return "it is no RDB file but a log of commands, such as an append-only file without an RDB preamble; make a dump with redis-cli --rdb FILE";
        }
        return start.matches("(?s)(PK\\x03\\x04|BZh|\\xfd7zXZ|\\x28\\xb5\\x2f\\xfd|\\x04\\x22\\x4d\\x18).*")
                ? "it is no RDB file but an archive that is not gzip; unpack it into a pipe and give --rdb -"
                : "it is no RDB file, which starts with REDIS or VALKEY and a version";
    }

    void put(String name, String value) {
        hasSlotInfo |= name.equals("slot-info");
        if (KEPT_FIELDS.contains(name)) {
            fields.put(name, value);
        }
    }

    String magic() {
        return magic;
    }

    boolean isValkeyFormat() {
        return magic.startsWith("VALKEY");
    }

    boolean endsInChecksum() {
        return version >= 5;
    }

    /** Null if the dump does not say, as those before Redis 3.2 do not. */
    public @Nullable Instant madeAt() {
        Long seconds = number("ctime");
        return seconds == null || seconds >= 1L << 36 ? null : Instant.ofEpochSecond(seconds);
    }

    /** Without a time of its own, nothing in a dump is taken to have expired. */
    long expiredBefore() {
        Instant madeAt = madeAt();
        return madeAt == null ? Long.MIN_VALUE : madeAt.toEpochMilli();
    }

    /** The writer; where it is not named, or is a development build, the first that wrote this format. */
    public ServerBuild build(Allocator allocator) {
        boolean valkey = isValkeyFormat() || fields.containsKey("valkey-ver");
        String named = fields.getOrDefault(valkey ? "valkey-ver" : "redis-ver", "");
        String first = isValkeyFormat() ? "9.0" : RELEASES.get(Math.max(0, Math.min(RELEASES.size() - 1, version - 6)));
        return new ServerBuild(
                valkey ? "valkey" : "redis",
                named.matches("\\d{1,2}\\.\\d{1,3}[\\w.-]{0,20}") ? named : first,
                allocator != Allocator.LIBC);
    }

    /** Whether a node of a cluster would have written slot info. */
    public boolean rulesOutCluster() {
        return !hasSlotInfo && ServerFacts.SLOT_TABLES.holdsFor(build(Allocator.JEMALLOC));
    }

    /** Whether it was written as the base of an append-only file, whose commands go into other files. */
    public boolean isBase() {
        return "1".equals(fields.get("aof-base"));
    }

    boolean startsAnAppendOnlyFile() {
        return isBase() || "1".equals(fields.get("aof-preamble"));
    }

    public boolean is32Bit() {
        return "32".equals(fields.get("redis-bits"));
    }

    public @Nullable Long usedMemory() {
        return number("used-mem");
    }

    /** A master and its replicas share it. */
    public @Nullable String replicationId() {
        return fields.get("repl-id");
    }

    public long replicationOffset() {
        return requireNonNullElse(number("repl-offset"), 0L);
    }

    private @Nullable Long number(String name) {
        String text = fields.getOrDefault(name, "");
        return text.matches("\\d{1,18}") ? Long.valueOf(text) : null;
    }
}
