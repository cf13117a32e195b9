/** Keys: their names, patterns, slots and sizes. */
@NullMarked
package dev.rkshard.model.keys;

import org.jspecify.annotations.NullMarked;
