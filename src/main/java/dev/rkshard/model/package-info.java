/** Names, slots, surveys and findings, with no I/O. */
@NullMarked
package dev.rkshard.model;

import org.jspecify.annotations.NullMarked;
