/** The commands that advice ends in, and the names that they propose. */
@NullMarked
package dev.rkshard.rules.advice;

import org.jspecify.annotations.NullMarked;
