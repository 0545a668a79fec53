/* Any text laid on a rig is refused with a message, or gives settings that read back the same. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "settings/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_reads_back(const struct settings *settings)
{
    struct settings again;
    struct error error;
    char *text = settings_text(settings);
    if (!settings_from_text(&again, text, NULL, &error)) {
        fprintf(stderr, "%s\n", error.text);
        abort();
    }
    char *second = settings_text(&again);
    if (strcmp(text, second) != 0)
        abort();
    free(text);
    free(second);
    settings_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Text may name files to read. With no way out of this folder, none is a device or a pipe. */
    if (memchr(data, '/', size) || memchr(data, '\\', size))
        return 0;
    char *text = file_format("dh: [{}, {a: 0.1}, {}, {}, {}]\n%.*s", (int)size, (const char *)data);
    struct settings_sources extra = {.set = {strrchr(text, '\n') + 1}};
    if (strchr(extra.set[0], '=')) { /* the last line is a --set */
        *strrchr(text, '\n') = '\0';
        extra.set_count = 1;
    }
    struct settings settings;
    struct error error = {0};
    if (settings_from_text(&settings, text, &extra, &error)) {
        check_reads_back(&settings);
        settings_free(&settings);
    } else if (error.status != STATUS_BAD_INPUT || !*error.text) {
        abort();
    }
    free(text);
    return 0;
}
