#include "emulator/provocation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool provocation_is(const char *line, const char *verb, int count, double *numbers)
{
    const double largest = 2e9; /* so that any of them fits an int */
    if (strncmp(line, verb, strlen(verb)) != 0)
        return false;
    line += strlen(verb);
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(line, &end);
        if (*line != ' ' || end == line || !(fabs(numbers[i]) <= largest))
            return false;
        line = end;
    }
    return !line[strspn(line, " ")];
}
