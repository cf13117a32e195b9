/** What values cost in a server's memory. */
@NullMarked
package dev.rkshard.memory;

import org.jspecify.annotations.NullMarked;
