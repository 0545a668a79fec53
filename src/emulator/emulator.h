/* A virtual rig: the simulated plant behind the devices' wire protocols. */
#pragma once

#include "devices/driver.h"
#include "settings/settings.h"

struct emulator_request {
    const struct settings_sources *sources;
    const char *directory;
    bool factory;       /* devices start as they arrive, not set up */
    const char *leader; /* a file of t,x,y,z for a leader arm to play, or NULL */
    uint64_t seed;
    /* Optional: sees bytes whose last has just crossed a wire. */
    void (*tap)(const char *wire, bool to_host, const uint8_t *bytes, size_t count);
};

/* Makes the ports, and last of all DIRECTORY/rig.yaml. NULL on failure. */
struct emulator *emulator_open(const struct emulator_request *request, struct error *error);

/* Serves until `stop_fd` (or -1) can be read, or the provocation "quit". */
void emulator_run(struct emulator *emulator, int stop_fd);

/* Removes the ports and the rig file. */
void emulator_close(struct emulator *emulator);

/* From any other thread or process: has the emulator in `directory` carry out one line. */
bool emulator_provoke(const char *directory, const char *line, struct notes *answer,
                      struct error *error);
