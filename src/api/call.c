/* What every call into the library shares, and the calls that need no handle. */
#include <stdio.h>

#include "api/handles.h"
#include "base/socket_path.h"
#include "version.h"

struct call call_begin(void)
{
    const locale_t own = allocated(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    return (struct call){.own = own, .hosts = uselocale(own)};
}

void *call_end(struct call *call, void *result, spillrig_error *error)
{
    uselocale(call->hosts);
    freelocale(call->own);
    if (!result && error) {
        error->status = (int)call->error.status;
        snprintf(error->message, sizeof error->message, "%s", call->error.text);
    }
    return result;
}

char *json_release_as_text(json_t *object)
{
    char *text = allocated(json_dumps(object, JSON_REAL_PRECISION(12)));
    json_decref(object);
    return text;
}

const char *spillrig_version(void)
{
    return SPILLRIG_VERSION;
}

bool spillrig_socket_path(char *path, size_t size, spillrig_error *error)
{
    struct call call = call_begin();
    struct sockaddr_un address;
    const bool found = address_find(&address, NULL, &call.error) &&
                       ((size_t)snprintf(path, size, "%s", address.sun_path) < size ||
                        FAIL(&call.error, STATUS_BAD_INPUT, "the socket's path needs %zu bytes.",
                             sizeof address.sun_path));
    return call_end(&call, found ? path : NULL, error);
}
