package dev.rkshard.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.limits.PieceCount;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "10MB|10485760",
                "10 mb|10485760",
                "1.5GiB|1610612736",
                "10m|10000000",
                "1k|1000",
                "1kb|1024",
                "512|512",
                "1,048,576|1048576"
            })
    void sizesMeanWhatTheyDoInRedisConf(String text, long bytes) {
        assertThat(Units.parseBytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"90s,90000", "1m30s,90000", "500ms,500", "2 H,7200000", "5,5000"})
    void readsDurations(String text, long millis) {
        assertThat(Units.parseDuration(text).toMillis()).isEqualTo(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1,5MB", "ten", "1e9", "10 parsecs", "99999999999999999999gb"})
    void refusesWhatIsNoSize(String text) {
        assertThatThrownBy(() -> Units.parseBytes(text)).hasMessageContaining("is not a size");
    }

    @ParameterizedTest
    @CsvSource({"200000,1,2,128", "5001,1,2,16", "160000,1,2,64", "160001,1,2,128", "200000,1,1,64", "10,1000,2,256"})
    void pieceCountIsTheSmallestPowerOfTwoThatFits(long fields, long mebibytes, double growth, int pieces) {
        KeySize size = new KeySize(KeyType.HASH, mebibytes * Units.MIB, true, fields, null);

        assertThat(PieceCount.of(size, null, Limits.DEFAULT.with(Map.of(Limit.GROWTH, growth)))
                        .pieces())
                .isEqualTo(pieces);
    }
}
