#include "plant/plant.h"

const char *plant_kind_name(enum plant_kind kind)
{
    static const char *const names[] = {"sim", "emulated", "hardware"};
    return names[kind];
}

const char *mishap_text(enum mishap mishap)
{
    static const char *const texts[] = {
        [MISHAP_NONE] = "nothing has befallen a cup",
        [MISHAP_MISSED] = "the jaws closed where no cup stood",
        [MISHAP_KNOCKED] = "a cup was knocked over",
        [MISHAP_DROPPED] = "the cup was dropped: the jaws opened with nothing under it"};
    return texts[mishap];
}
