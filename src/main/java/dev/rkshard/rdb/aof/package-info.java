/** The files that a server with {@code appendonly yes} keeps. */
@NullMarked
package dev.rkshard.rdb.aof;

import org.jspecify.annotations.NullMarked;
