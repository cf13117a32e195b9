/** Makes reports that can be shared, by replacing the ids in key names. */
@NullMarked
package dev.rkshard.redact;

import org.jspecify.annotations.NullMarked;
