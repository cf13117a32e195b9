/** All that changes a user's cluster. */
@NullMarked
package dev.rkshard.write;

import org.jspecify.annotations.NullMarked;
