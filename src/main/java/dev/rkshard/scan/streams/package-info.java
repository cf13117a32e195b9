/** Asks a live stream about its consumer groups, in commands and replies of bounded size. */
@NullMarked
package dev.rkshard.scan.streams;

import org.jspecify.annotations.NullMarked;
