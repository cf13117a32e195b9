package dev.rkshard.base;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Runs one job per item on a bounded number of threads. */
public final class Parallel {
    private Parallel() {}

    /** A thread, not yet started, that does not keep the process alive. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    public static ExecutorService pool(int threads, String name) {
        return Executors.newFixedThreadPool(threads, task -> daemon(name, task));
    }

    /** Results come in the order of the items. The first job to have failed, in that order, fails the call. */
    public static <T, R> List<R> map(List<T> items, int maxThreads, Function<T, R> job) {
        ExecutorService pool = pool(Math.max(1, Math.min(items.size(), maxThreads)), "rkshard-worker");
        try {
            List<CompletableFuture<R>> jobs = items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> job.apply(item), pool))
                    .toList();
            return jobs.stream().map(Parallel::join).toList();
        } finally {
            pool.shutdownNow();
        }
    }

    /** Waits for the job, and throws what it threw. */
    public static <R> R join(CompletableFuture<R> job) {
        try {
            return job.join();
        } catch (java.util.concurrent.CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** On a thread that does not keep the process alive. */
    public static void inBackground(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }
}
