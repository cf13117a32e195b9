package dev.rkshard.cli.options;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks an argument whose files are only read, so that another such argument may name them too. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Reads {
    /** True for a report, which a later command in the shell may replace unless it is the current one. */
    public boolean report() default false;
}
