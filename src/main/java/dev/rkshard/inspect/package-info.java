/** Reads one key in depth. */
@NullMarked
package dev.rkshard.inspect;

import org.jspecify.annotations.NullMarked;
