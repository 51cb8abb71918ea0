/* Fat binaries, plain and compressed. */
#include "parsers/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return try_parser(unpack_file, data, size);
}
