package dev.rkshard.heat.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class MonitorLineTest {
    @Provide
    Arbitrary<List<byte[]>> commands() {
        return Arbitraries.oneOf(
                        Arbitraries.of((byte) '"', (byte) '\\', (byte) ']', (byte) ' ', (byte) 'x', (byte) '\n'),
                        Arbitraries.bytes())
                .array(byte[].class)
                .ofMaxSize(20)
                .list()
                .ofMinSize(1)
                .ofMaxSize(6);
    }

    @Provide
    Arbitrary<String> clients() {
        return Arbitraries.of("127.0.0.1:5930", "lua", "[::1]:6379", "unix:/run/redis.sock");
    }

    @Property(seed = "5", tries = 1000)
    void readsBackWhatAServerWrites(@ForAll("commands") List<byte[]> arguments, @ForAll("clients") String client) {
        byte[] line = format(arguments, client);

        MonitorLine parsed = MonitorLine.parse(line, line.length, line.length);

        assertThat(parsed.arguments()).containsExactlyElementsOf(arguments);
        assertThat(List.of(parsed.micros(), parsed.db(), parsed.client()))
                .containsExactly(1_700_000_000_006_044L, 12, client);
    }

    @Property(seed = "6", tries = 1000)
    void aCutLineGivesOnlyWholeArguments(
            @ForAll("commands") List<byte[]> arguments, @ForAll @IntRange(max = 200) int kept) {
        byte[] line = format(arguments, "lua");
        int length = Math.min(kept, line.length - 1);

        MonitorLine parsed = MonitorLine.parse(Arrays.copyOf(line, length), length, line.length);

        List<byte[]> found = parsed == null ? List.of() : parsed.arguments();
        assertThat(found)
                .hasSizeLessThan(arguments.size())
                .containsExactlyElementsOf(arguments.subList(0, found.size()));
    }

    @Property(seed = "7", tries = 3000)
    void aDamagedLineIsRejectedOrHasACommand(
            @ForAll("commands") List<byte[]> arguments, @ForAll @IntRange(max = 60) int position, @ForAll byte value) {
        byte[] line = format(arguments, "[::1]:1");
        line[position % line.length] = value;

        MonitorLine parsed = MonitorLine.parse(line, line.length, line.length);

        assertThat(parsed == null || !parsed.arguments().isEmpty()).isTrue();
    }

    @Test
    void splitterKeepsOnlyTheStartOfAHugeLine() {
        List<List<Long>> lines = new ArrayList<>();
        LineSplitter splitter =
                new LineSplitter((bytes, length, fullLength) -> lines.add(List.of((long) length, fullLength)));
        byte[] stream = ("ab\r\n\r\n" + "x".repeat(1_000_000) + "\r\nc\n").getBytes(UTF_8);

        splitter.feed(stream, stream.length);

        assertThat(lines).containsExactly(List.of(2L, 2L), List.of(262_144L, 1_000_000L), List.of(1L, 1L));
    }

    private static byte[] format(List<byte[]> arguments, String client) {
        StringBuilder line = new StringBuilder("+1700000000.006044 [12 " + client + "]");
        for (byte[] argument : arguments) {
            line.append(" \"");
            for (byte b : argument) {
                int named = "\\\"\n\r\t\007\b".indexOf(b);
                line.append(
                        named >= 0
                                ? "\\" + "\\\"nrtab".charAt(named)
                                : b >= 0x20 && b < 0x7f
                                        ? String.valueOf((char) b)
                                        : "\\x" + HexFormat.of().toHexDigits(b));
            }
            line.append('"');
        }
        return line.toString().getBytes(ISO_8859_1);
    }
}
