/** Judges a survey, with no I/O. */
@NullMarked
package dev.rkshard.rules;

import org.jspecify.annotations.NullMarked;
