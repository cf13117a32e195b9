package dev.rkshard.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerInfoTest {
    private static ServerInfo info(String fields) {
        return new ServerInfo(Arrays.stream(fields.split(" +", -1))
                .map(field -> field.split(":", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    @ParameterizedTest
    @CsvSource({
        "redis_version:8.0.2, io_threads_active:1, io_threads_active:1, 4",
        "valkey_version:8.0.1, io_threads_active:0, io_threads_active:0, 4",
        "valkey_version:8.0.1, io_threads_active:1, io_threads_active:0,",
        "valkey_version:8.0.1, io_threaded_reads_processed:5, io_threaded_reads_processed:900,",
        "valkey_version:9.1.2, used_active_time_main_thread:2, io_threads_active:1 used_active_time_main_thread:3, 1",
        "server_threads:4, role:master, role:master,"
    })
    void cpuIsKnownOnlyWhereItIsWork(String both, String before, String after, @Nullable Double seconds) {
        assertThat(info(both + " " + after + " used_cpu_sys:3 used_cpu_user:3")
                        .cpuSecondsSince(info(both + " " + before + " used_cpu_sys:1 used_cpu_user:1")))
                .isEqualTo(seconds);
    }
}
