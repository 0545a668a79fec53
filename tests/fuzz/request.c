/* Any line is refused with a reply that JSON can hold, or gives a request within its limits. */
#include <stdint.h>
#include <stdlib.h>

#include "daemon/handlers.h"
#include "daemon/step_lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct request request;
    struct error error;
    if (request_parse(&request, (const char *)data, size, &error)) {
        struct step body = {0}, steps[2] = {{.body = &body, .body_count = 1}};
        step_lines_restore(&(struct profile){.steps = steps, .step_count = 2}, request.lines);
        if (!request.type->name || request.sources.set_count > OVERRIDES_MAX ||
            !isfinite(request.by.x + 0 * request.calm))
            abort();
    } else {
        json_decref(allocated(refusal(&error)));
    }
    request_free(&request);
    return 0;
}
