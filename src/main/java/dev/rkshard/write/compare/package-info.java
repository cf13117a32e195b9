/** The three-way comparison of a member in two layouts with its record, and the files that keep it. It reaches no server. */
@NullMarked
package dev.rkshard.write.compare;

import org.jspecify.annotations.NullMarked;
