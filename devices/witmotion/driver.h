/* WitMotion IMUs that stream over a serial port. */
#pragma once

#include "devices/stream/stream.h"

extern const struct stream_family witmotion_stream;

bool witmotion_probe(struct serial *serial, struct finding *finding);
bool witmotion_set_up(struct serial *serial, const struct bus_place *place, bool apply,
                      struct notes *changes, struct error *error);
