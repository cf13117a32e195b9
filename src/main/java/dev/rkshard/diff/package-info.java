/** What changed between two reports, and where it leads. */
@NullMarked
package dev.rkshard.diff;

import org.jspecify.annotations.NullMarked;
