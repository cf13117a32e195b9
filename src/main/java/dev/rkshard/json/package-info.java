/** How the model is stored as JSON, and read back. */
@NullMarked
package dev.rkshard.json;

import org.jspecify.annotations.NullMarked;
