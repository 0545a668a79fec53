#include "study/sweep/summary.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "math/statistics.h"

static bool is_worse(const struct result *result, const struct result *than)
{
    static const int rank[] = {[ENDING_REFUSED] = 1, [ENDING_ABORTED] = 2, [ENDING_FAIL] = 3};
    if (result->ending != than->ending)
        return rank[result->ending] > rank[than->ending];
    return result_figure(result, "spill_risk") > result_figure(than, "spill_risk");
}

static void put_word(FILE *out, const char *before, const char *word)
{
    bool plain =
        *word &&
        word[strspn(
            word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,%")] == 0;
    fprintf(out, "%s%s", before, plain ? "" : "'");
    for (; *word; word++)
        fputs(*word == '\'' ? "'\\''" : (char[]){*word, 0}, out);
    fputs(plain ? "" : "'", out);
}

static json_t *command_for(const struct sweep *sweep, long trial, const char *verb)
{
    struct settings_sources sources;
    json_t *texts = grid_sources(&sweep->grid, trial, &sources);
    char *text = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    fprintf(out, "spillrig %s", verb);
    put_word(out, " ", sources.profile);
    if (sources.rig)
        put_word(out, " --rig ", sources.rig);
    for (int i = 0; i < sources.with_count; i++)
        put_word(out, " --with ", sources.with[i]);
    for (int i = 0; i < sources.set_count; i++)
        put_word(out, " --set ", sources.set[i]);
    fprintf(out, " --seed %llu", (unsigned long long)grid_seed(&sweep->grid, trial));
    fclose(out);
    json_t *command = json_printable(text);
    free(text);
    json_decref(texts);
    return command;
}

struct group {
    long trials, passed, worst;
    struct tally figures[FIGURES];
};

static struct group group_of(const struct sweep *sweep, long first, long stride)
{
    struct group group = {.worst = -1};
    for (long trial = first; trial < grid_trials(&sweep->grid); trial += stride) {
        const struct result *result = &sweep->results[trial];
        if (result->ending == ENDING_NONE)
            continue;
        group.trials++;
        group.passed += result->ending == ENDING_PASS;
        if (group.worst < 0 || is_worse(result, &sweep->results[group.worst]))
            group.worst = trial;
        for (size_t i = 0; i < FIGURES; i++)
            if (!isnan(result->figures[i]))
                tally_add(&group.figures[i], result->figures[i]);
    }
    return group;
}

static json_t *group_json(const struct group *group)
{
    struct confidence rate = confidence_of_share((double)group->passed, (double)group->trials);
    json_t *means = json_object(), *most = json_object();
    for (size_t i = 0; i < FIGURES; i++) {
        const struct tally *tally = &group->figures[i];
        json_object_set_new(means, figure_table[i].name,
                            json_finite(tally->count > 0 ? tally->mean : NAN));
        json_object_set_new(most, figure_table[i].name,
                            json_finite(tally->count > 0 ? tally->most : NAN));
    }
    return json_pack("{s:I, s:I, s:[oo], s:o, s:o}", "trials", (json_int_t)group->trials, "passed",
                     (json_int_t)group->passed, "pass_rate_interval", json_finite(rate.low),
                     json_finite(rate.high), "mean", means, "most", most);
}

/* The values that this variant takes from the lists, such as "strategy=level pid.kp=0.2". */
static json_t *variant_name(const struct grid *grid, long variant)
{
    json_t *values = grid_values(grid, variant);
    char name[512] = "";
    for (int i = 0; i < grid->varied_count; i++)
        if (grid->varied[i].values)
            snprintf(name + strlen(name), sizeof name - strlen(name), "%s%s=%s", *name ? " " : "",
                     grid->varied[i].key, json_item_text(values, i));
    json_decref(values);
    return json_printable(*name ? name : "all");
}

json_t *sweep_summary(const struct sweep *sweep, const char *verb)
{
    const struct grid *grid = &sweep->grid;
    struct group all = group_of(sweep, 0, 1);
    json_t *summary = json_copy(sweep->about), *variants = json_array();
    json_object_update_new(summary, group_json(&all));
    double logged = 0;
    for (long trial = 0; trial < grid_trials(grid); trial++)
        logged += greater(result_figure(&sweep->results[trial], "logged_s"), 0);
    json_object_set_new(
        summary, "simulated_s",
        json_real(strcmp(json_text(summary, "plant"), "hardware") == 0 ? 0 : logged));
    json_object_set_new(summary, "resumed", json_integer(sweep->resumed));
    for (long variant = 0; variant < grid->variants; variant++) {
        struct group group = group_of(sweep, variant, grid->variants);
        if (group.trials == 0)
            continue;
        json_t *row = json_pack("{s:o}", "name", variant_name(grid, variant));
        json_object_update_new(row, group_json(&group));
        json_array_append_new(variants, row);
    }
    json_object_set_new(summary, "variants", variants);
    if (all.worst >= 0) {
        json_t *worst = sweep_outcome(sweep, all.worst);
        json_object_set_new(worst, "command", command_for(sweep, all.worst, verb));
        json_object_set_new(summary, "worst", worst);
    }
    return summary;
}
