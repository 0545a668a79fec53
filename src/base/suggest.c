#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { WORD_MAX = 64 };

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many insertions, deletions, changes and swaps of neighbours turn one word into the other. */
static size_t edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t cost[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            size_t best = least_of(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = least_of(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least_of(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

static void add_to_list(struct suggestion *suggestion, const char *word, size_t length)
{
    char entry[WORD_MAX + 3];
    snprintf(entry, sizeof entry, " %.*s,", (int)length, word);
    size_t used = strlen(suggestion->listed);
    if (!strstr(suggestion->listed, entry) && used + strlen(entry) < sizeof suggestion->listed)
        memcpy(suggestion->listed + used, entry, strlen(entry) + 1);
}

void suggestion_offer(struct suggestion *suggestion, const char *word, size_t length)
{
    length = least_of(length, WORD_MAX);
    add_to_list(suggestion, word, length);
    size_t typed = strnlen(suggestion->typed, WORD_MAX), shorter = least_of(typed, length);
    size_t distance = edit_distance(suggestion->typed, typed, word, length);
    bool near = distance <= (length + 2) / 3 && distance < shorter;
    bool same_start = shorter >= 3 && strncasecmp(suggestion->typed, word, shorter) == 0;
    if ((near || same_start) && (!*suggestion->nearest || distance < suggestion->distance)) {
        snprintf(suggestion->nearest, sizeof suggestion->nearest, "%.*s", (int)length, word);
        suggestion->distance = distance;
    }
}

const char *suggestion_text(struct suggestion *suggestion)
{
    int listed = (int)strlen(suggestion->listed);
    if (*suggestion->nearest)
        snprintf(suggestion->text, sizeof suggestion->text, "Did you mean \"%s\"?",
                 suggestion->nearest);
    else if (listed)
        snprintf(suggestion->text, sizeof suggestion->text, "Choose from:%.*s.", listed - 1,
                 suggestion->listed);
    return suggestion->text;
}
