/** Surveys RDB files, and works out what they say of their cluster. */
@NullMarked
package dev.rkshard.rdb;

import org.jspecify.annotations.NullMarked;
