/* Any line is refused with a reply that JSON can hold, or gives a request within its limits. */
#include <stdint.h>
#include <stdlib.h>

#include "daemon/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct request request;
    struct error error;
    if (request_parse(&request, (const char *)data, size, &error)) {
        if (!request.type->name || request.sources.set_count > OVERRIDES_MAX ||
            !isfinite(request.by.x + 0 * request.calm))
            abort();
    } else {
        json_decref(allocated(refusal(&error)));
    }
    request_free(&request);
    return 0;
}
