/*
 * The follower on an arm that follows exactly: its error, its use of the limits, and the CPU time
 * of its updates. With no files it runs seeded streams.
 *
 *     bench-follow [RIG [TARGETS.csv...]]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/table.h"
#include "math/statistics.h"
#include "settings/csv.h"
#include "support/ride.h"

#define DT 0.001
enum { ROWS = 450, PASSES = 3, MOST_UPDATES = 100000 };

static struct follower follower;
static double work[MOST_UPDATES];

static struct vec3 place_of(const double row[4])
{
    return (struct vec3){row[1], row[2], row[3]};
}

/* The work is the same in each pass, so the least of its times leaves out the machine's noise. */
static double pass(struct ride *ride, double (*rows)[4], size_t count, bool first)
{
    ride_hand_over(ride, &follower);
    double sum = 0;
    for (size_t next = 0; next < count && follower.updates < MOST_UPDATES;) {
        for (; next < count && rows[next][0] <= follower.clock + 1e-9; next++)
            follower_set_target(&follower, place_of(rows[next]));
        sum +=
            DT * square(vec3_length(vec3_sub(ride->now.cup.pose.position, follower.targets.last)));
        const long update = follower.updates;
        const double began = clock_cpu();
        follower_advance(&follower, DT);
        const double took = clock_cpu() - began;
        if (follower.updates > update)
            work[update] = first ? took : lesser(took, work[update]);
        ride_on(ride, &follower.joints);
    }
    return sqrt(sum / follower.clock);
}

static void measure(struct table *table, const struct settings *settings, const char *name,
                    double (*rows)[4], size_t count)
{
    struct ride ride;
    double error = 0;
    for (int i = 0; i < PASSES; i++) {
        ride = ride_begin_at(settings, place_of(rows[0]), DT);
        error = pass(&ride, rows, count, i == 0);
    }
    const long updates = follower.updates;
    sort_ascending(work, updates);
    ride_follower(&ride, &follower, 10);
    table_cell(table, "%s", name);
    table_cell(table, "%.1f", 1e3 * error);
    table_cell(table, "%.2f", 1e3 * greater(ride.wave[0], greater(ride.wave[1], ride.wave[2])));
    table_cell(table, "%.3f", ride_use(&ride));
    table_cell(table, "%ld of %ld", follower.failures, follower.updates);
    table_cell(table, "%.0f", 1e6 * work[updates / 2]);
    table_cell(table, "%.0f", 1e6 * work[updates - 1]);
}

static void measure_streams(struct table *table, const struct settings *settings)
{
    static const char *const names[STREAM_KINDS] = {"hand", "jumps", "shake", "wild"};
    const struct rig *rig = &settings->rig;
    const struct vec3 centre = rig->robot.joint_count == 5
                                   ? (struct vec3){0.33, 0, 0.17}
                                   : robot_cup_pose(&rig->robot, rig->ready).position;
    for (enum stream_kind kind = 0; kind < STREAM_KINDS; kind++) {
        struct stream stream = stream_begin(kind, centre, 7);
        double rows[ROWS][4];
        for (int i = 0; i < ROWS; i++) {
            const struct vec3 at = i ? stream_next(&stream) : centre;
            memcpy(rows[i], (double[]){i * STREAM_PERIOD, at.x, at.y, at.z}, sizeof rows[i]);
        }
        measure(table, settings, names[kind], rows, ROWS);
    }
}

int main(int count, char **arguments)
{
    static const struct csv_column columns[] = {
        {.name = "t"}, {.name = "x"}, {.name = "y"}, {.name = "z"}};
    static struct settings settings;
    struct error error;
    bool sound = settings_load(
        &settings, &(struct settings_sources){.rig = count > 1 ? arguments[1] : "ideal"}, &error);
    struct table *table = TABLE("SIMULATED", ">error, mm RMS", ">wave, mm", ">most use",
                                ">failed updates", ">median, us", ">worst, us");
    if (sound && count <= 2)
        measure_streams(table, &settings);
    for (int i = 2; sound && i < count; i++) {
        size_t length = 0;
        double *rows =
            csv_load(&(struct csv_request){arguments[i], columns, COUNT_OF(columns), MOST_UPDATES},
                     &length, &error);
        sound = rows != NULL;
        if (sound)
            measure(table, &settings, arguments[i], (void *)rows, length);
        free(rows);
    }
    table_print(table, stdout, 0);
    if (!sound)
        fprintf(stderr, "%s\n", error.text);
    return sound ? STATUS_PASS : (int)error.status;
}
