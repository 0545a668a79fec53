#include "devices/dynamixel/protocol.h"
#include "support/fuzz_dialect.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_dialect(&dynamixel_dialect, data, size);
    return 0;
}
