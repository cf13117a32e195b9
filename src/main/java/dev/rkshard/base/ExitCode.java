package dev.rkshard.base;

/** The process exit codes that scripts rely on. */
public enum ExitCode {
    DONE(0),
    CHECK_FAILED(1),
    USAGE(2),
    ACCESS(3),
    INCOMPLETE(4),
    BUG(70),
    INTERRUPTED(130);

    private final int number;

    ExitCode(int number) {
        this.number = number;
    }

    public int number() {
        return number;
    }
}
