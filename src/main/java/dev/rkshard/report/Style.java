package dev.rkshard.report;

import dev.rkshard.model.findings.Severity;

/** How text looks on a terminal with colour. */
public enum Style {
    PLAIN("0"),
    BOLD("1"),
    DIM("2"),
    RED("1;31"),
    YELLOW("1;33"),
    GREEN("1;32"),
    CYAN("36");

    private final String code;

    Style(String code) {
        this.code = code;
    }

    static Style of(Severity severity) {
        return switch (severity) {
            case CRITICAL -> RED;
            case WARNING -> YELLOW;
            case INFO -> CYAN;
        };
    }

    String paint(String plain) {
        return this == PLAIN || plain.isEmpty() ? plain : "\033[" + code + "m" + plain + "\033[0m";
    }
}
