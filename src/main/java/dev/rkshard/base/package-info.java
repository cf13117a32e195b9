/** Failures, cancellation, threads and units: what every package may use. */
@NullMarked
package dev.rkshard.base;

import org.jspecify.annotations.NullMarked;
