/** The live view of traffic. */
@NullMarked
package dev.rkshard.watch;

import org.jspecify.annotations.NullMarked;
