/*
 * The emulated SO-101 and its IMU, held at 200 Hz by the real controller and drivers: the cycles
 * missed, and the time from an IMU frame's last byte to the last byte of the goals that use it.
 * Usage: bench-buses [SECONDS]
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "base/thread.h"
#include "daemon/pacer.h"
#include "devices/chain/packet.h"
#include "devices/hardware.h"
#include "emulator/emulator.h"
#include "math/statistics.h"
#include "trial/runner.h"

enum { EVENTS_MAX = 200000, LENGTH_BYTE = 3, INSTRUCTION_BYTE = 4 };

static struct times {
    int count;
    double at[EVENTS_MAX];
} frames, goals, ticks, latencies, outward;

static int used[EVENTS_MAX]; /* IMU samples up to and including each tick */
static int missed, overruns, bad_frames;
static struct settings settings;
static double goals_time, emulator_cpu; /* on the wire; in all, s */
static struct error error;

static void note(struct times *times, double time)
{
    if (times->count < EVENTS_MAX)
        times->at[times->count++] = time;
}

static void tap(const char *wire, bool to_host, const uint8_t *bytes, size_t count)
{
    bool imu = strcmp(wire, "imu") == 0;
    if (imu && to_host)
        note(&frames, clock_now());
    if (imu || to_host || bytes[INSTRUCTION_BYTE] != INSTRUCTION_SYNC_WRITE)
        return;
    /* The read that follows may cross in the same piece, after the goals' last byte. */
    struct serial_format format = {.baud = settings.devices.arm.link.baud};
    goals_time = serial_wire_time(format, INSTRUCTION_BYTE + bytes[LENGTH_BYTE]);
    note(&goals, clock_now() - serial_wire_time(format, count) + goals_time);
}

static void *serve(void *emulator)
{
    emulator_run(emulator, -1);
    emulator_cpu = clock_cpu();
    return NULL;
}

/* The period is stretched by one part in the run's length, so the IMU meets every phase. */
static bool hold(struct plant *plant, double seconds)
{
    static struct control_setup setup;
    static struct runner runner;
    static struct record record;
    control_setup_init(&setup, &settings.rig, &settings.profile.payload, &settings.control);
    runner_init(&runner, &setup, plant, true);
    runner_command(&runner, &(struct command){.kind = COMMAND_ENABLE});
    if (!pacer_claim_privileges().realtime)
        puts("Real-time priority is not allowed here.");
    int count = (int)(seconds * settings.rig.rate), warm_up = (int)settings.rig.rate;
    double period = (1 + 1.0 / count) / settings.rig.rate, due = clock_now();
    for (int tick = -warm_up; tick < count; tick++) {
        clock_sleep_until(due += period);
        double now = clock_now();
        for (; now > due + period; due += period, tick++)
            overruns += tick >= 0;
        runner_cycle(&runner, now, &record);
        if (tick < 0)
            continue;
        const struct sensors *sensors = &record.sensors;
        bool fresh = true;
        for (int j = 0; j < MIN_JOINTS; j++)
            fresh &= sensors->joints[j].fresh;
        missed += !fresh;
        bad_frames += sensors->buses[DEVICE_ARM].bad_frames + sensors->buses[DEVICE_IMU].bad_frames;
        used[ticks.count] = (ticks.count ? used[ticks.count - 1] : 0) + sensors->imu_count;
        note(&ticks, now);
    }
    plant->ops->close(plant);
    return record.control.state == STATE_HOLDING ||
           FAIL(&error, STATUS_RIG_FAULT, "The arm did not go on holding.");
}

/* Samples are used in the order of their frames, and some tick has left none waiting. */
static void match(void)
{
    int first_frame = EVENTS_MAX, frame = 0, goal = 0;
    for (int tick = 0; tick < ticks.count; tick++) {
        while (frame < frames.count && frames.at[frame] < ticks.at[tick])
            frame++;
        first_frame = (int)lesser(first_frame, frame - used[tick]);
    }
    for (int tick = 1; tick < ticks.count; tick++) {
        while (goal < goals.count && goals.at[goal] < ticks.at[tick])
            goal++;
        if (goal == goals.count)
            return;
        note(&outward, goals.at[goal] - ticks.at[tick]);
        for (int n = used[tick - 1]; n < used[tick]; n++)
            note(&latencies, goals.at[goal] - frames.at[first_frame + n]);
    }
}

static void print_spread(const char *label, struct times *times)
{
    int last = times->count - 1;
    sort_ascending(times->at, (size_t)times->count);
    printf("  %-29s median %.2f, p99 %.2f, worst %.2f\n", label, 1e3 * times->at[last / 2],
           1e3 * times->at[last * 99 / 100], 1e3 * times->at[last]);
}

static void print(double seconds)
{
    double bound = 1 / settings.rig.rate + goals_time, cpu = (double)clock() / CLOCKS_PER_SEC;
    int within = 0;
    for (int i = 0; i < latencies.count; i++)
        within += latencies.at[i] < bound;
    printf("Emulated SO-101 and IMU at %.0f Hz for %.0f s\n", settings.rig.rate, seconds);
    printf("  cycles                        %d\n", ticks.count + overruns);
    printf("  missed: tick too late         %d\n", overruns);
    printf("  missed: no new joint reading  %d\n", missed);
    printf("  bad frames                    %d\n", bad_frames);
    printf("  IMU samples used              %d\n", used[ticks.count - 1]);
    print_spread("tick to goals, ms", &outward);
    print_spread("IMU byte to goals, ms", &latencies);
    printf("  period + goals' wire time, ms %.2f, met by %.1f %% of samples\n", 1e3 * bound,
           100.0 * within / latencies.count);
    printf("  CPU, %% of a core              tick and buses %.1f, emulator %.1f\n",
           100 * (cpu - emulator_cpu) / seconds, 100 * emulator_cpu / seconds);
}

int main(int argc, char **argv)
{
    double seconds = clamp(argc > 1 ? strtod(argv[1], NULL) : 60, 1, 900);
    char directory[] = "/tmp/spillrig-bench-XXXXXX";
    AUTO_FREE char *file = file_format("%s/rig.yaml", (char *)allocated(mkdtemp(directory)));
    struct emulator_request request = {&(struct settings_sources){.rig = "so101"}, directory,
                                       .seed = 1, .tap = tap};
    struct emulator *emulator = emulator_open(&request, &error);
    pthread_t thread;
    bool good = emulator &&
                settings_load(&settings, &(struct settings_sources){.rig = file}, &error) &&
                thread_start(&thread, "emulator", serve, emulator, &error);
    if (good) {
        struct plant *plant = hardware_open(&settings.rig, &settings.devices,
                                            &(struct arm_facts){0}, &(struct notes){0}, &error);
        good = plant && hold(plant, seconds);
        emulator_provoke(directory, "quit", &(struct notes){0}, &(struct error){0});
        pthread_join(thread, NULL);
        unlink(settings.devices.arm.calibration);
        emulator_close(emulator);
    }
    rmdir(directory);
    if (!good) {
        fprintf(stderr, "%s\n", error.text);
        return (int)error.status;
    }
    match();
    print(seconds);
    return 0;
}
