package dev.rkshard.model.findings;

import dev.rkshard.base.Nameless;

/** A stable kind of finding, such as {@code big-key}. Each rule declares its own. */
public record FindingCode(@Nameless String name) {
    public FindingCode {
        if (!name.matches("[a-z][a-z-]{0,40}")) {
            throw new IllegalArgumentException("Not a finding's code.");
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
