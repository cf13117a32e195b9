/** Samples traffic and joins it with sizes. */
@NullMarked
package dev.rkshard.heat;

import org.jspecify.annotations.NullMarked;
