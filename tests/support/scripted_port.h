/* A pseudo-terminal on whose far side a test plays the device, by hand or from a script. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "devices/settings.h"

/* Both in hex. A request that is not the script's next is never answered. */
struct script_line {
    const char *request, *reply; /* the reply may be "" */
    double delay;                /* s */
};

struct scripted_port {
    char path[PORT_SIZE];
    int far, near;
    const struct script_line *script;
    atomic_int played;
    double least_gap; /* from a reply to the next request, s */
    pthread_t thread;
};

/* `script` ends with {0}. With NULL, the test writes to `far` itself. */
void scripted_port_open(struct scripted_port *port, const struct script_line *script);

/* Fails unless the whole script was played. */
void scripted_port_close(struct scripted_port *port);
