/** Reads single keys of a running cluster in depth, for {@code inspect} and {@code plan split}. */
@NullMarked
package dev.rkshard.inspect;

import org.jspecify.annotations.NullMarked;
