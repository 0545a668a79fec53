/* Asking the user before something is touched. */
#pragma once

#include <stdbool.h>

/* Prints the question on stderr and reads a line. Only "y" or "yes" agrees. */
bool ask_yes(const char *question);
