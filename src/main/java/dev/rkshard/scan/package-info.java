/** Measures the keys of a running cluster. */
@NullMarked
package dev.rkshard.scan;

import org.jspecify.annotations.NullMarked;
