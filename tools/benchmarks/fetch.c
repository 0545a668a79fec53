/*
 * The example "fetch" through the daemon, the drivers and the emulator, on the virtual clock, with
 * another drawn arm, table and cup for each seed. Usage: bench-fetch [SEEDS [RIG]]
 */
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "support/wire_rig.h"

int main(int argc, char **argv)
{
    const long seeds = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    struct wire_trial trial = {
        .sources = {.rig = argc > 2 ? argv[2] : "so101", .profile = "fetch"}};
    long passed = 0;
    double highest = 0;
    for (long seed = 1; seed <= seeds; seed++) {
        trial.seed = (uint64_t)seed;
        const struct wire_outcome outcome = wire_trial_run(&trial);
        if (strcmp(outcome.verdict, "pass") == 0 && outcome.true_wave < outcome.freeboard)
            passed++;
        else
            printf("seed %ld, true wave %.1f mm: %s\n", seed, 1e3 * outcome.true_wave,
                   outcome.reason);
        highest = greater(highest, outcome.true_wave);
    }
    printf("%ld of %ld passed (EMULATED); the highest true wave was %.1f mm\n", passed, seeds,
           1e3 * highest);
    return passed != seeds;
}
