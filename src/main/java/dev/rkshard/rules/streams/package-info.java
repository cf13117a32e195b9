/** Findings and advice about the consumer groups of streams. */
@NullMarked
package dev.rkshard.rules.streams;

import org.jspecify.annotations.NullMarked;
