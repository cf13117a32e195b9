/** Tells which keys belong to a library, such as a job queue, by the catalogue's description of its layout. */
@NullMarked
package dev.rkshard.library;

import org.jspecify.annotations.NullMarked;
