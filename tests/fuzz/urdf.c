/* Any bytes are refused as URDF, or give an arm whose poses are finite. */
#include <stdint.h>
#include <stdlib.h>

#include "settings/urdf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct chain chain = {0};
    struct error error;
    if (!urdf_parse(&chain, (const char *)data, size, "fuzz.urdf", size % 2 ? "e" : "", &error))
        return 0;
    struct rig rig = {0};
    struct robot_frames frames;
    chain_build(&chain, &rig);
    robot_place(&rig.robot, (double[MAX_JOINTS]){0}, &frames);
    if (!isfinite(
            vec3_length(pose_multiply(frames.links[chain.joint_count - 1], rig.tool).position)))
        abort();
    return 0;
}
