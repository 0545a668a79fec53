/* Any bytes are refused as CSV, or give finite numbers in the columns that need them. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "settings/csv.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct csv_column columns[] = {
        {.name = "t|time"}, {.name = "x"}, {.name = "w", .optional = true, .gaps = true}};
    int file = memfd_create("csv", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    size_t rows = 0;
    struct error error;
    double *values = csv_load(&(struct csv_request){path, columns, 3, 100}, &rows, &error);
    for (size_t i = 0; values && i < rows; i++)
        if (!isfinite(values[3 * i]) || !isfinite(values[3 * i + 1]) || isinf(values[3 * i + 2]))
            abort();
    free(values);
    close(file);
    return 0;
}
