/* HiPNUC IMUs that stream HI91 packets over a serial port. */
#pragma once

#include "devices/stream/stream.h"

extern const struct stream_family hipnuc_stream;

bool hipnuc_probe(struct serial *serial, struct finding *finding);
bool hipnuc_set_up(struct serial *serial, const struct bus_place *place, bool apply,
                   struct notes *changes, struct error *error);
