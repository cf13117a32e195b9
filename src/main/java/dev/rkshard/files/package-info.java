/** Opens the files that users give. */
@NullMarked
package dev.rkshard.files;

import org.jspecify.annotations.NullMarked;
