#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the printable UTF-8 character at `text`, or 0 if there is none. */
static int printable_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return (text[0] >= ' ' && text[0] != 0x7f) || text[0] == '\n';
    int length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    unsigned code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    static const unsigned least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool valid = text[0] >= 0xc0 && text[0] < 0xf8 && code >= least[length] && code <= 0x10ffff;
    const bool reverses = code == 0x202e; /* what follows it, digits included */
    return valid && !reverses && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

void text_make_printable(char *text)
{
    while (*text) {
        int length = printable_length((const unsigned char *)text);
        if (length == 0)
            *text++ = '?';
        text += length;
    }
}

void error_set(struct error *error, enum status status, const char *format, ...)
{
    char text[sizeof error->text]; /* an argument may be the error's own text */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_make_printable(text);
    memcpy(error->text, text, strlen(text) + 1);
    error->status = status;
}

void error_prefix(struct error *error, const char *format, ...)
{
    char place[sizeof error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    error_set(error, error->status, "%s%s", place, error->text);
}

void *allocated(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *grown(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0) /* its room doubles at each power of two */
        array = allocated(reallocarray(array, 2 * count + 1, size));
    memset((char *)array + count * size, 0, size);
    return array;
}
