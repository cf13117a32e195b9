package dev.rkshard.heat.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Label;
import dev.rkshard.redis.Reply;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Which arguments of each command are keys, and whether the command writes. */
public final class CommandTable {
    /** A command that has keys. */
    public record Entry(String name, boolean writes, List<KeySpec> specs) {
        public List<KeyName> keys(List<byte[]> arguments) {
            List<KeyName> keys = new ArrayList<>(2);
            specs.forEach(spec -> spec.addKeys(arguments, key -> keys.add(KeyName.of(key))));
            return keys;
        }

        /** The keys that the command changes, which leaves out the sources of COPY and its kin. */
        public Set<KeyName> writtenKeys(List<byte[]> arguments) {
            Set<KeyName> keys = new HashSet<>();
            specs.stream()
                    .filter(spec -> !spec.readOnly())
                    .forEach(spec -> spec.addKeys(arguments, key -> keys.add(KeyName.of(key))));
            return keys;
        }

        public boolean isScript() {
            return runsScript(name);
        }
    }

    public static boolean runsScript(String name) {
        return name.startsWith("eval") || name.startsWith("fcall");
    }

    private static final Set<String> CONTAINERS = Set.of(
            "acl",
            "client",
            "cluster",
            "command",
            "commandlog",
            "config",
            "function",
            "hotkeys",
            "latency",
            "memory",
            "module",
            "object",
            "pubsub",
            "script",
            "slowlog",
            "xgroup",
            "xinfo");
    private static final int SHOWN_OF_SHA = 8;
    private static final int FIELDS_BEFORE_ACL = 6;
    private static final int KEY_SPECS_FIELD = 8;
    private static final int SUBCOMMANDS_FIELD = 9;

    private final Map<String, Entry> entries;
    private final Set<String> containers;

    private CommandTable(Map<String, Entry> entries) {
        this.entries = new TreeMap<>(entries);
        // Tools that look at keys, rkshard among them, are not the application's traffic.
        this.entries
                .keySet()
                .removeIf(name -> name.startsWith("memory") || name.startsWith("object") || name.equals("debug"));
        this.containers = entries.keySet().stream()
                .filter(name -> name.contains("|"))
                .map(name -> name.substring(0, name.indexOf('|')))
                .collect(Collectors.toSet());
    }

    /** The core commands, for when there is no server to ask. Each line is a name, r or w, and its {@link KeySpec}s. */
    public static CommandTable builtIn() {
        return new CommandTable(
                Uncheck.get(() -> IOUtils.toString(CommandTable.class.getResource("commands.txt"), UTF_8))
                        .lines()
                        .map(line -> line.split(" ", -1))
                        .map(fields -> new Entry(
                                fields[0],
                                fields[1].equals("w"),
                                Arrays.stream(fields)
                                        .skip(2)
                                        .map(CommandTable::parseSpec)
                                        .toList()))
                        .collect(Collectors.toMap(Entry::name, entry -> entry)));
    }

    private static KeySpec parseSpec(String text) {
        String[] parts = text.split(",", -1);
        return new KeySpec(
                parts[0],
                Integer.parseInt(parts[1]),
                parts[2].equals("keynum"),
                Integer.parseInt(parts[3]),
                Integer.parseInt(parts[4]),
                Integer.parseInt(parts[5]),
                parts[6].equals("ro"));
    }

    /** The server's own table, modules included. Servers before 7.0 have no key specifications, so the built-in ones fill in. */
    public static CommandTable of(Reply commandReply) {
        Map<String, Entry> entries = new HashMap<>();
        if (commandReply.isError()
                || commandReply.asList().stream()
                        .allMatch(command -> command.asList().size() <= SUBCOMMANDS_FIELD)) {
            entries.putAll(builtIn().entries);
        }
        if (!commandReply.isError()) {
            commandReply.asList().forEach(command -> add(command.asList(), entries));
        }
        return new CommandTable(entries);
    }

    private static void add(List<Reply> fields, Map<String, Entry> entries) {
        if (fields.size() < FIELDS_BEFORE_ACL) {
            return;
        }
        String name = fields.get(0).asText().toLowerCase(Locale.ROOT);
        List<KeySpec> specs = new ArrayList<>();
        if (fields.size() > SUBCOMMANDS_FIELD) {
            fields.get(KEY_SPECS_FIELD).asList().forEach(spec -> addSpec(spec.asMap(), specs));
            fields.get(SUBCOMMANDS_FIELD).asList().forEach(subcommand -> add(subcommand.asList(), entries));
        } else if (fields.get(3).asLong() > 0) {
            int firstKey = (int) fields.get(3).asLong();
            int lastKey = (int) fields.get(4).asLong();
            specs.add(new KeySpec(
                    "",
                    firstKey,
                    false,
                    lastKey < 0 ? lastKey : lastKey - firstKey,
                    0,
                    (int) fields.get(5).asLong(),
                    false));
        }
        if (!specs.isEmpty()) {
            entries.putIfAbsent(name, new Entry(name, hasFlag(fields.get(2), "write"), specs));
        }
    }

    private static void addSpec(Map<String, Reply> spec, List<KeySpec> specs) {
        Map<String, Reply> begin =
                field(field(spec, "begin_search").asMap(), "spec").asMap();
        Map<String, Reply> find =
                field(field(spec, "find_keys").asMap(), "spec").asMap();
        if (hasFlag(field(spec, "flags"), "not_key") || begin.isEmpty() || find.isEmpty()) {
            return;
        }
        boolean byKeyword = begin.containsKey("keyword");
        boolean counted = find.containsKey("keynumidx");
        specs.add(new KeySpec(
                byKeyword ? field(begin, "keyword").asText() : "",
                number(begin, byKeyword ? "startfrom" : "index"),
                counted,
                number(find, counted ? "keynumidx" : "lastkey"),
                number(find, counted ? "firstkey" : "limit"),
                number(find, "keystep"),
                hasFlag(field(spec, "flags"), "RO")));
    }

    private static Reply field(Map<String, Reply> map, String name) {
        return map.getOrDefault(name, new Reply(List.of(), null));
    }

    private static int number(Map<String, Reply> map, String name) {
        return (int) field(map, name).asLong();
    }

    private static boolean hasFlag(Reply flags, String flag) {
        return flags.asList().stream().anyMatch(item -> item.asText().equalsIgnoreCase(flag));
    }

    /** Null for a command without keys. */
    public @Nullable Entry find(String name, List<byte[]> arguments) {
        Entry subcommand = containers.contains(name) && arguments.size() > 1
                ? entries.get(name + "|" + lowerCase(arguments.get(1)))
                : null;
        return subcommand != null ? subcommand : entries.get(name);
    }

    /** By the name that INFO commandstats uses. */
    public @Nullable Entry named(String name) {
        return entries.get(name);
    }

    public Collection<Entry> entries() {
        return entries.values();
    }

    public static String lowerCase(byte[] word) {
        return new String(word, 0, Math.min(word.length, 64), ISO_8859_1).toLowerCase(Locale.ROOT);
    }

    /** The name in commandstats, which has a subcommand after a bar. */
    public static String fullName(String name, List<byte[]> arguments) {
        return CONTAINERS.contains(name) && arguments.size() > 1 ? name + "|" + lowerCase(arguments.get(1)) : name;
    }

    /** A name from commandstats as people write it. */
    public static String shown(String name) {
        return name.toUpperCase(Locale.ROOT).replace('|', ' ');
    }

    /** The function's name or the start of the script's SHA1; null for a command that runs neither. */
    public static @Nullable Label scriptOf(String name, List<byte[]> arguments) {
        if (!runsScript(name) || arguments.size() < 2) {
            return null;
        }
        if (name.startsWith("fcall")) {
            return new Label(KeyName.of(arguments.get(1)).abbreviated());
        }
        try {
            String sha = name.startsWith("evalsha")
                    ? lowerCase(arguments.get(1))
                    : HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-1").digest(arguments.get(1)));
            return Label.of(sha.substring(0, Math.min(sha.length(), SHOWN_OF_SHA)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
