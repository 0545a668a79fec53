#include "plant/plant.h"

const char *plant_kind_name(enum plant_kind kind)
{
    static const char *const names[] = {"sim", "emulated", "hardware"};
    return names[kind];
}
