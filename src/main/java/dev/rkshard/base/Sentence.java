package dev.rkshard.base;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Strings of a report that may quote words from outside, such as a server's error. Redaction searches them for names. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Sentence {
    /** In a person's words any number may be an id, where in a program's it is a count, slot or version. */
    boolean byPerson() default false;
}
