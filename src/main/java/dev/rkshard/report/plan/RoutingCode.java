package dev.rkshard.report.plan;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.plan.split.Routing;
import dev.rkshard.plan.split.SplitPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A plan's routing as source code to paste into an application. Names are written as escaped bytes, so they stay data. */
public enum RoutingCode {
    JAVA("Java") {
        @Override
        void write(SplitPlan plan, List<String> code) {
            Routing routing = plan.routing();
            code.add("static int piece(byte[] member) {");
            code.add("    var latin1 = java.nio.charset.StandardCharsets.ISO_8859_1;");
            code.add("    String id = new String(member, latin1);");
            if (routing.by() != null) {
                code.add("    String rest = id.startsWith("
                        + text(routing.textBeforeId().get(0)) + ") ? id : null;");
                code.add("    for (String text : new String[] {" + texts(routing.textBeforeId()) + "}) {");
                code.add("        int at = rest == null ? -1 : rest.indexOf(text);");
                code.add("        rest = at < 0 ? null : rest.substring(at + text.length());");
                code.add("    }");
                code.add("    if (rest != null) {");
                code.add("        int end = rest.indexOf(" + text(routing.textAfterId()) + ");");
                code.add("        id = end < 0 ? rest : rest.substring(0, end);");
                code.add("    }");
            }
            if (routing.hash() == Routing.Hash.MODULO) {
                code.add("    if (id.matches(\"[0-9]{1,18}\")) return (int) (Long.parseLong(id)" + reduce(plan, "/")
                        + ");");
            }
            code.add("    var crc = new java.util.zip.CRC32();");
            code.add("    crc.update(id.getBytes(latin1));");
            code.add("    return (int) (crc.getValue()" + reduce(plan, "/") + ");");
            code.add("}");
            code.add("static byte[] key(byte[] member) {");
            code.add("    int n = " + number(plan) + ";");
            List<KeyName> around = aroundNumber(plan);
            if (around == null) {
                code.add("    String[] keys = {");
                plan.targets().forEach(target -> code.add("        " + text(target.key()) + ","));
                code.add("    };");
            }
            code.add("    String key = " + (around == null ? "keys[n]" : join(around, " + n + ")) + ";");
            code.add("    return key.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);");
            code.add("}");
        }
    },
    PYTHON("Python") {
        @Override
        void write(SplitPlan plan, List<String> code) {
            Routing routing = plan.routing();
            code.add("import zlib");
            code.add("def piece(member: bytes) -> int:");
            if (routing.by() != null) {
                code.add("    rest = member if member.startswith("
                        + text(routing.textBeforeId().get(0)) + ") else None");
                code.add("    for text in [" + texts(routing.textBeforeId()) + "]:");
                code.add("        at = -1 if rest is None else rest.find(text)");
                code.add("        rest = None if at < 0 else rest[at + len(text):]");
                code.add("    if rest is not None:");
                code.add("        member = rest.partition(" + text(routing.textAfterId()) + ")[0]");
            }
            if (routing.hash() == Routing.Hash.MODULO) {
                code.add("    if member.isdigit() and len(member) <= 18:");
                code.add("        return int(member)" + reduce(plan, "//"));
            }
            code.add("    return zlib.crc32(member)" + reduce(plan, "//"));
            code.add("def key(member: bytes) -> bytes:");
            code.add("    n = " + number(plan));
            List<KeyName> around = aroundNumber(plan);
            if (around == null) {
                code.add("    return [");
                plan.targets().forEach(target -> code.add("        " + text(target.key()) + ","));
                code.add("    ][n]");
            } else {
                code.add("    return " + join(around, " + b\"%d\" % n + "));
            }
        }

        @Override
        String text(KeyName name) {
            return "b" + super.text(name);
        }
    },
    GO("Go") {
        @Override
        void write(SplitPlan plan, List<String> code) {
            Routing routing = plan.routing();
            boolean modulo = routing.hash() == Routing.Hash.MODULO;
            List<KeyName> around = aroundNumber(plan);
            boolean numbered = around != null && around.size() > 1;
            code.add("import (\"hash/crc32\"" + (modulo || numbered ? "; \"strconv\"" : "")
                    + (routing.by() == null ? "" : "; \"strings\"") + ")");
            code.add("func piece(member string) int {");
            if (routing.by() != null) {
                code.add("    rest, ok := member, strings.HasPrefix(member, "
                        + text(routing.textBeforeId().get(0)) + ")");
                code.add("    for _, text := range []string{" + texts(routing.textBeforeId()) + "} {");
                code.add("        if ok { _, rest, ok = strings.Cut(rest, text) }");
                code.add("    }");
                code.add("    if ok { member, _, _ = strings.Cut(rest, " + text(routing.textAfterId()) + ") }");
            }
            if (modulo) {
                code.add("    if id, err := strconv.ParseUint(member, 10, 64); err == nil && len(member) <= 18 {");
                code.add("        return int(id" + reduce(plan, "/") + ")");
                code.add("    }");
            }
            code.add("    return int(crc32.ChecksumIEEE([]byte(member))" + reduce(plan, "/") + ")");
            code.add("}");
            code.add("func key(member string) string {");
            if (around == null) {
                code.add("    return []string{");
                plan.targets().forEach(target -> code.add("        " + text(target.key()) + ","));
                code.add("    }[piece(member)]");
            } else {
                code.add("    return " + join(around, " + strconv.Itoa(" + number(plan) + ") + "));
            }
            code.add("}");
        }
    };

    private final String title;

    RoutingCode(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    /** Defines {@code piece(member)}, the index of the member's target, and {@code key(member)}, its name. */
    public List<String> lines(SplitPlan plan) {
        List<String> code = new ArrayList<>();
        write(plan, code);
        return code;
    }

    abstract void write(SplitPlan plan, List<String> code);

    /** All three languages read three octal digits as one byte. */
    String text(KeyName name) {
        StringBuilder literal = new StringBuilder("\"");
        for (byte b : name.bytes()) {
            literal.append(
                    b >= ' ' && b <= '~' && b != '"' && b != '\\'
                            ? String.valueOf((char) b)
                            : String.format(Locale.ROOT, "\\%03o", b & 0xff));
        }
        return literal.append('"').toString();
    }

    String texts(List<KeyName> names) {
        return join(names, ", ");
    }

    String join(List<KeyName> names, String between) {
        return names.stream().map(this::text).collect(Collectors.joining(between));
    }

    private static String reduce(SplitPlan plan, String divide) {
        int divisor = plan.routing().divisor();
        return (divisor == 1 ? "" : " " + divide + " " + divisor) + " % " + plan.shards();
    }

    /** The number in a piece's name or, where the names are listed, its index. */
    private static String number(SplitPlan plan) {
        SplitPlan.Naming naming = requireNonNull(plan.naming());
        return naming.template() == null || naming.step() == 1
                ? "piece(member)"
                : naming.firstNumber() + " + " + naming.step() + " * piece(member)";
    }

    private static @Nullable List<KeyName> aroundNumber(SplitPlan plan) {
        KeyPattern template = requireNonNull(plan.naming()).template();
        return template == null ? null : template.literals();
    }
}
