/** Surveys RDB files: a streaming parser that sizes values and skips them, and what the files say of their cluster. */
@NullMarked
package dev.rkshard.rdb;

import org.jspecify.annotations.NullMarked;
