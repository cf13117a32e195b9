package dev.rkshard.base;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An expected failure. Its message is shown to the user as it is, so it names the cause and holds no secret. */
public class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final ExitCode exitCode;

    public Failure(ExitCode exitCode, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.exitCode = exitCode;
    }

    public static Failure usage(String message) {
        return new Failure(ExitCode.USAGE, message, null);
    }

    public static Failure usage(String message, Throwable cause) {
        return new Failure(ExitCode.USAGE, message, cause);
    }

    public static Failure access(String message) {
        return new Failure(ExitCode.ACCESS, message, null);
    }

    public static Failure refused(String message) {
        return new Failure(ExitCode.CHECK_FAILED, message, null);
    }

    public static Failure interrupted() {
        return new Failure(ExitCode.INTERRUPTED, "Interrupted.", null);
    }

    /** For example "Cannot read a.json: no such file or folder." */
    public static Failure file(String action, Path file, IOException cause) {
        String reason;
        if (cause instanceof NoSuchFileException) {
            reason = "no such file or folder";
        } else if (cause instanceof AccessDeniedException) {
            reason = "permission denied";
        } else if (cause instanceof java.nio.file.FileSystemException system && system.getReason() != null) {
            reason = system.getReason();
        } else {
            reason = String.valueOf(cause.getMessage());
        }
        return new Failure(ExitCode.ACCESS, "Cannot " + action + " " + file + ": " + reason + ".", cause);
    }

    public ExitCode exitCode() {
        return exitCode;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
