package dev.rkshard.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.Cancellation;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.support.Program;
import dev.rkshard.support.Relay;
import dev.rkshard.support.Standalone;
import dev.rkshard.support.TestCluster;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PacerIT {
    /** Only a lower bound on time is held, which a slow machine cannot break. */
    @Test
    void restsLongerAndAsksForLessWhenTheNodeSlowsDown() {
        Address node = TestCluster.shared().server(0).address();
        try (Relay relay = new Relay(node);
                Connector connector = new Connector(ConnectionSettings.plain(relay.address()), new Cancellation());
                NodeConnection connection = connector.open(relay.address())) {
            Pacer pacer = new Pacer(connection, 25, new Cancellation());
            relay.delay(Duration.ofMillis(200));
            long start = System.nanoTime();

            connection.send(ReadCommand.PING);
            pacer.exchange(1);
            assertThat(pacer.nextBatchSize(1000, 1, 2000)).isLessThan(1000);
            pacer.exchange(() -> true);

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(700));
        }
    }

    @Test
    void aWriteToANodeThatReadsNothingTimesOut() {
        try (Standalone server = new Standalone();
                Connector connector = new Connector(
                        new ConnectionSettings(
                                List.of(server.server().address()),
                                Credentials.NONE,
                                null,
                                AddressMap.NONE,
                                Duration.ofSeconds(1)),
                        new Cancellation());
                NodeConnection connection = connector.open(server.server().address())) {
            Program.signal(server.server().pid(), "STOP");

            assertThatThrownBy(() -> connection.call(ReadCommand.EXISTS, (Object) new byte[40 << 20]))
                    .hasMessageContaining("did not answer within 1s");
        }
    }
}
