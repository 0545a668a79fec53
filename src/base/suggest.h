/* Helps a user who typed a word that is not among those accepted. */
#pragma once

#include <stddef.h>

struct suggestion {
    const char *typed;
    char nearest[128];
    size_t distance;
    char listed[400];
    char text[440];
};

/* Offers each accepted word in turn, of `length` bytes. Begin from {.typed = ...}. */
void suggestion_offer(struct suggestion *suggestion, const char *word, size_t length);

/* `Did you mean "x"?` if a word is near, else a sentence that lists them. */
const char *suggestion_text(struct suggestion *suggestion);
