package dev.rkshard.model.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyNameTest {
    @Property(seed = "1", tries = 500)
    void textIsPrintableAndReadsBack(@ForAll byte[] bytes) {
        String text = KeyName.of(bytes).toString();

        assertThat(KeyName.parse(text).bytes()).isEqualTo(bytes);
        assertThat(text).doesNotContainPattern("[\\p{Cc}\\p{Cf}]");
    }

    @Test
    void keepsChineseAndEscapesWhatCouldActOnATerminal() {
        assertThat(KeyName.utf8("购物车:1 😀")).hasToString("购物车:1 😀");
        assertThat(KeyName.utf8("a\\b\n\033[2J" + (char) 0x9b + (char) 0x202e))
                .hasToString("a\\\\b\\x0a\\x1b[2J\\xc2\\x9b\\xe2\\x80\\xae");
        assertThat(KeyName.of(new byte[] {(byte) 0xe8, (byte) 0xb4, (byte) 0xff}))
                .hasToString("\\xe8\\xb4\\xff");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\\", "a\\n", "\\x4", "\\xzz"})
    void refusesABackslashThatStartsNoEscape(String text) {
        assertThatThrownBy(() -> KeyName.parse(text)).hasMessageContaining("backslash");
    }

    @Test
    void longNamesStayDistinctWhenAbbreviated() {
        KeyName first = KeyName.utf8("x".repeat(5000) + "1").abbreviated();

        assertThat(first.length()).isLessThan(300);
        assertThat(first.isAbbreviation()).isTrue();
        assertThat(first).isNotEqualTo(KeyName.utf8("x".repeat(5000) + "2").abbreviated());
    }

    @Test
    void patternsKeepAngleBracketsInNamesApartFromParts() {
        KeyPattern pattern = new KeyPattern(List.of(KeyName.utf8("<b>:"), KeyName.utf8(":x")), List.of("id"));

        assertThat(pattern).hasToString("\\x3cb>:<id>:x");
        assertThat(KeyPattern.parse(pattern.toString())).isEqualTo(pattern);
        assertThat(pattern.capture(KeyName.utf8("<b>:7:x"))).containsExactly(KeyName.utf8("7"));
        assertThat(pattern.capture(KeyName.utf8("<b>:7:8:x"))).isNull();
    }
}
