/** What counts as too big or too hot. */
@NullMarked
package dev.rkshard.model.limits;

import org.jspecify.annotations.NullMarked;
