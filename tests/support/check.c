#include "support/check.h"

#include <string.h>

void check_between(const char *name, double value, double low, double high, const char *file,
                   int line)
{
    if (value >= low && value <= high)
        return;
    print_error("%s is %.12g, outside %.12g to %.12g\n", name, value, low, high);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}

void check_succeeds(bool succeeded, const struct error *error, const char *file, int line)
{
    if (succeeded)
        return;
    print_error("%s\n", error->text);
    _fail(file, line);
}
