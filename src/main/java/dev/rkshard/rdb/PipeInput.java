package dev.rkshard.rdb;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOSupplier;

/** Reads a pipe on a thread of its own, so that Ctrl-C ends the wait for a writer that has stalled. */
final class PipeInput extends InputStream {
    private final ExecutorService reader = Parallel.pool(1, "rkshard-pipe");
    private final Cancellation stop;
    private final InputStream pipe;

    PipeInput(IOSupplier<InputStream> opener, Cancellation stop) throws IOException {
        this.stop = stop;
        this.pipe = await(opener::get);
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
        return await(() -> pipe.read(bytes, from, length));
    }

    @Override
    public int read() throws IOException {
        return await(pipe::read);
    }

    private <T> T await(Callable<T> step) throws IOException {
        Future<T> result = reader.submit(step);
        try (Cancellation.Registration unused = stop.onCancel(() -> result.cancel(false))) {
            return result.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        } catch (java.util.concurrent.CancellationException | InterruptedException e) {
            throw Failure.interrupted();
        }
    }

    @Override
    public void close() throws IOException {
        reader.shutdown();
        pipe.close();
    }
}
