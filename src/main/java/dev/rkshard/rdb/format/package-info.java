/** The RDB format: a streaming parser that sizes values and skips them. */
@NullMarked
package dev.rkshard.rdb.format;

import org.jspecify.annotations.NullMarked;
