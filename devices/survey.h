/* Finding out what is on some ports, changing nothing, and the rig file that follows from it. */
#pragma once

#include "devices/driver.h"

enum { SURVEY_PORTS_MAX = 16 };

struct port_survey {
    char port[PORT_SIZE];
    struct finding finding;
    struct error error; /* why the port could not be tried; its status is 0 if it was */
};

/* Tries every family on each port, all ports at once. */
void survey_ports(struct port_survey *surveys, int count);

/* The first port with such a device, or NULL. */
const struct port_survey *survey_find(const struct port_survey *surveys, int count,
                                      enum device device);

/* False, naming both ports, if two devices could take one place in the rig. */
bool survey_is_one_rig(const struct port_survey *surveys, int count, struct error *error);

/* The lines of a rig file that starts from `base`, or from the rig that the arm suggests. */
void survey_rig(const struct port_survey *surveys, int count, const char *base, struct notes *rig);
