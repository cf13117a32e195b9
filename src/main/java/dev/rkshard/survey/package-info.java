/** Runs the sources and joins what they found. Takes settings, never command-line options. */
@NullMarked
package dev.rkshard.survey;

import org.jspecify.annotations.NullMarked;
