/* spillrig_waves: the waves for poses in memory. */
#include "api/handles.h"
#include "study/slosh/slosh.h"

enum { POSE_NUMBERS = 8 };

struct rows {
    const double *poses;
    double *waves;
    size_t count, next;
    double last; /* the wave at the step before, m */
};

static void note_wave(void *context, double time, double wave)
{
    struct rows *rows = context;
    for (;
         rows->next < rows->count && rows->poses[rows->next * POSE_NUMBERS] < time - SLOSH_STEP / 2;
         rows->next++)
        rows->waves[rows->next] = greater(rows->waves[rows->next], rows->last);
    if (rows->next < rows->count)
        rows->waves[rows->next] = greater(rows->waves[rows->next], wave);
    rows->last = wave;
}

bool spillrig_waves(const spillrig_settings *settings, const double *poses, size_t count,
                    double *waves, spillrig_error *error)
{
    struct call call = call_begin();
    struct poses checked;
    struct slosh slosh;
    bool opened = poses_of_rows(&checked, poses, count, &call.error) &&
                  slosh_open(&slosh, &settings->settings.profile.payload, &checked, &call.error);
    if (opened) {
        struct rows rows = {poses, waves, .count = count};
        for (size_t i = 0; i < count; i++)
            waves[i] = 0;
        slosh_run(&slosh, note_wave, &rows);
        note_wave(&rows, INFINITY, 0);
        recording_free(&slosh.recording);
    }
    return call_end(&call, opened ? waves : NULL, error) != NULL;
}
