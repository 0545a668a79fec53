/* Numbers as text, many times faster than printf: an hour's log has seventy million of them. */
#pragma once

enum { DECIMAL_SIZE = 48 }; /* the room that one call may use */

/*
 * Writes a finite number as "%.*g" would, for up to 15 digits, and gives the end of it. A value
 * within rounding of half way between two last digits may take either.
 */
char *decimal_write(char *out, double value, int digits, char point);
