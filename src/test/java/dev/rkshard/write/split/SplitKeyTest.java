package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.KeyName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SplitKeyTest {
    @Test
    void theRetiredNameIsInTheSameSlotAndItsOwn() {
        List<KeyName> keys = Stream.of("a", "{a}", "", "{}", "{}a", "a}", "{a", "}{a}", "{{a}}", "\\xff", "a{}{b}")
                .map(KeyName::parse)
                .toList();

        assertThat(keys).allMatch(key -> SplitKey.beside(key, "role").slot() == key.slot());
        assertThat(keys.stream().map(key -> SplitKey.beside(key, "role"))).doesNotHaveDuplicates();
    }
}
