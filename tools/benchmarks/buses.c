/*
 * The emulated SO-101 and its IMU, held at 200 Hz by the real controller and drivers: the cycles
 * missed, and the time from an IMU frame's last byte to the last byte of the goals that use it.
 * Usage: bench-buses [SECONDS]
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "devices/chain/line.h"
#include "devices/feetech/protocol.h"
#include "devices/hardware.h"
#include "emulator/emulator.h"
#include "trial/runner.h"

enum { EVENTS_MAX = 200000, TICK_PRIORITY = 80, INSTRUCTION_BYTE = 4 };

struct times {
    int count;
    double at[EVENTS_MAX];
};

struct bench {
    struct serial_format format; /* of the arm's wire */
    struct times frames, goals;  /* as the emulator's wires saw them */
    struct times ticks;          /* when each began */
    int used[EVENTS_MAX];        /* IMU samples up to and including each tick */
    int missed, overruns, bad_frames;
    double cpu, emulator_cpu; /* s */
    struct times latencies;
    struct times outward; /* from each tick to its goals' last byte */
};

static void note(struct times *times, double time)
{
    if (times->count < EVENTS_MAX)
        times->at[times->count++] = time;
}

static void tap(void *context, const struct crossing *crossing)
{
    struct bench *bench = context;
    bool imu = strcmp(crossing->wire, "imu") == 0;
    if (imu && crossing->to_host)
        note(&bench->frames, crossing->time);
    if (imu || crossing->to_host || crossing->bytes[INSTRUCTION_BYTE] != INSTRUCTION_SYNC_WRITE)
        return;
    /* The read that follows may cross in the same piece, after the goals' last byte. */
    size_t behind = crossing->count - line_scatter_bytes(&feetech_dialect, MIN_JOINTS, 2);
    note(&bench->goals, crossing->time - serial_wire_time(bench->format, behind));
}

static double cpu_time(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *serve(void *emulator)
{
    emulator_run(emulator, -1);
    return NULL;
}

static void count(struct bench *bench, const struct sensors *sensors, double now)
{
    bool fresh = true;
    for (int j = 0; j < MIN_JOINTS; j++)
        fresh &= sensors->joints[j].fresh;
    int tick = bench->ticks.count;
    bench->missed += !fresh;
    bench->bad_frames +=
        sensors->buses[DEVICE_ARM].bad_frames + sensors->buses[DEVICE_IMU].bad_frames;
    bench->used[tick] = (tick ? bench->used[tick - 1] : 0) + sensors->imu_count;
    note(&bench->ticks, now);
}

/* The period is stretched by one part in the run's length, so the IMU passes through every phase.
 */
static bool hold(struct bench *bench, const struct settings *settings, struct plant *plant,
                 double seconds)
{
    static struct control_setup setup;
    static struct runner runner;
    static struct record record;
    control_setup_init(&setup, &settings->rig, &settings->profile.payload, &settings->control);
    runner_init(&runner, &setup, plant, true);
    runner_command(&runner, &(struct command){.kind = COMMAND_ENABLE});
    int ticks = (int)(seconds * settings->rig.rate), warm_up = (int)settings->rig.rate;
    double period = (1 + 1.0 / ticks) / settings->rig.rate, due = clock_now();
    for (int tick = -warm_up; tick < ticks; tick++) {
        clock_sleep_until(due += period);
        double now = clock_now();
        for (; now > due + period; due += period, tick++)
            bench->overruns += tick >= 0;
        runner_cycle(&runner, now, &record);
        if (tick >= 0)
            count(bench, &record.sensors, now);
    }
    return record.control.state == STATE_HOLDING;
}

/* Samples are used in the order of their frames, and some tick has left none waiting. */
static void match(struct bench *bench)
{
    int first_frame = EVENTS_MAX, frame = 0, goal = 0;
    for (int tick = 0; tick < bench->ticks.count; tick++) {
        while (frame < bench->frames.count && bench->frames.at[frame] < bench->ticks.at[tick])
            frame++;
        if (frame - bench->used[tick] < first_frame)
            first_frame = frame - bench->used[tick];
    }
    for (int tick = 1; tick < bench->ticks.count; tick++) {
        while (goal < bench->goals.count && bench->goals.at[goal] < bench->ticks.at[tick])
            goal++;
        if (goal < bench->goals.count)
            note(&bench->outward, bench->goals.at[goal] - bench->ticks.at[tick]);
        for (int n = bench->used[tick - 1]; n < bench->used[tick] && goal < bench->goals.count; n++)
            note(&bench->latencies, bench->goals.at[goal] - bench->frames.at[first_frame + n]);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Leaves them sorted. */
static void print_spread(const char *label, struct times *times)
{
    int last = times->count - 1;
    qsort(times->at, (size_t)times->count, sizeof *times->at, ascending);
    printf("  %-29s median %.2f, p99 %.2f, worst %.2f\n", label, 1e3 * times->at[last / 2],
           1e3 * times->at[last * 99 / 100], 1e3 * times->at[last]);
}

static void print(struct bench *bench, const struct settings *settings, double seconds)
{
    double wire =
        serial_wire_time(bench->format, line_scatter_bytes(&feetech_dialect, MIN_JOINTS, 2));
    double bound = 1 / settings->rig.rate + wire;
    int within = 0;
    for (int i = 0; i < bench->latencies.count; i++)
        within += bench->latencies.at[i] < bound;
    printf("Emulated SO-101 and IMU at %.0f Hz for %.0f s\n", settings->rig.rate, seconds);
    printf("  cycles                        %d\n", bench->ticks.count + bench->overruns);
    printf("  missed: tick too late         %d\n", bench->overruns);
    printf("  missed: no new joint reading  %d\n", bench->missed);
    printf("  bad frames                    %d\n", bench->bad_frames);
    printf("  IMU samples used              %d\n", bench->used[bench->ticks.count - 1]);
    print_spread("tick to goals, ms", &bench->outward);
    print_spread("IMU byte to goals, ms", &bench->latencies);
    printf("  period + goals' wire time, ms %.2f, met by %.1f %% of samples\n", 1e3 * bound,
           100.0 * within / bench->latencies.count);
    printf("  CPU, %% of a core              tick and buses %.1f, emulator %.1f\n",
           100 * (bench->cpu - bench->emulator_cpu) / seconds, 100 * bench->emulator_cpu / seconds);
}

static bool measure(struct bench *bench, const struct settings *settings, pthread_t emulator,
                    double seconds, struct error *error)
{
    struct plant *plant = hardware_open(&settings->rig, &settings->devices, &(struct arm_facts){0},
                                        &(struct notes){0}, error);
    if (!plant)
        return false;
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){TICK_PRIORITY}))
        puts("Real-time priority is not allowed here.");
    prctl(PR_SET_TIMERSLACK, 1UL);
    bool held = hold(bench, settings, plant, seconds);
    clockid_t clock = 0;
    pthread_getcpuclockid(emulator, &clock);
    bench->emulator_cpu = cpu_time(clock);
    bench->cpu = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
    plant->ops->close(plant);
    return held || FAIL(error, STATUS_RIG_FAULT, "The arm did not go on holding.");
}

int main(int argc, char **argv)
{
    static struct bench bench;
    static struct settings settings;
    double seconds = clamp(argc > 1 ? strtod(argv[1], NULL) : 60, 1, 900);
    char directory[] = "/tmp/spillrig-bench-XXXXXX", file[sizeof directory + 16];
    struct error error;
    struct settings_sources sources = {.rig = "so101"};
    struct emulator *emulator =
        emulator_open(&(struct emulator_request){&sources, allocated(mkdtemp(directory)), .seed = 1,
                                                 .tap = tap, .context = &bench},
                      &error);
    snprintf(file, sizeof file, "%s/rig.yaml", directory);
    pthread_t thread;
    bool good =
        emulator && settings_load(&settings, &(struct settings_sources){.rig = file}, &error);
    bench.format.baud = settings.devices.arm.link.baud;
    good = good && pthread_create(&thread, NULL, serve, emulator) == 0;
    if (good) {
        good = measure(&bench, &settings, thread, seconds, &error);
        emulator_provoke(directory, "quit", &(struct notes){0}, &(struct error){0});
        pthread_join(thread, NULL);
        emulator_close(emulator);
    }
    rmdir(directory);
    if (!good) {
        fprintf(stderr, "%s\n", error.text);
        return (int)error.status;
    }
    match(&bench);
    print(&bench, &settings, seconds);
    return 0;
}
