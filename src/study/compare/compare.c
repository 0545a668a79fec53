#include "study/compare/compare.h"

#include <stdlib.h>

#include "base/files.h"
#include "log/log_reader.h"
#include "log/logged_settings.h"

/* A trial has one value of a key, or none; but it may have many tags. */
static json_t *values_of(json_t *trial, const char *key)
{
    if (strcmp(key, "tag") == 0)
        return json_incref(json_object_get(trial, "tags"));
    const json_t *value = trial_value(trial, key);
    char text[128] = "";
    if (value && !json_is_string(value))
        json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    return value ? json_pack("[s]", json_is_string(value) ? json_string_value(value) : text) : NULL;
}

/* Splits each of {"name": [trials]} by one more key. */
static json_t *split(json_t *groups, const char *key)
{
    json_t *finer = json_object(), *trials = NULL;
    const char *name = NULL;
    json_object_foreach(groups, name, trials)
    {
        for (size_t t = 0; t < json_array_size(trials); t++) {
            json_auto_t *values = values_of(json_array_get(trials, t), key);
            for (size_t i = 0; i < json_array_size(values); i++) {
                AUTO_FREE char *longer =
                    file_format("%s%s%s", name, *name ? ", " : "", json_item_text(values, i));
                json_append_to(finer, longer, json_incref(json_array_get(trials, t)));
            }
        }
    }
    json_decref(groups);
    return finer;
}

static bool make_groups(struct comparison *comparison, json_t **groups, struct error *error)
{
    const size_t count = json_array_size(comparison->trials);
    *groups = comparison->by_count ? json_pack("{s:O}", "", comparison->trials) : json_object();
    if (comparison->by_count == 0 && (count < 2 || count > COMPARED_MAX))
        return FAIL(error, STATUS_BAD_INPUT,
                    "compare takes 2 to %d trials, and has %zu. More can be grouped with --by.",
                    COMPARED_MAX, count);
    for (size_t i = 0; comparison->by_count == 0 && i < count; i++)
        json_append_to(*groups, group_letter((long)i).text,
                       json_incref(json_array_get(comparison->trials, i)));
    for (const char *const *key = comparison->by; key < comparison->by + comparison->by_count;
         key++) {
        *groups = split(*groups, *key);
        if (json_object_size(*groups) == 0)
            return FAIL(
                error, STATUS_BAD_INPUT,
                "none of these trials has a \"%s\". Group by tag, or by a key such as strategy.",
                *key);
        if (json_object_size(*groups) > COMPARED_MAX)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s makes %zu groups, and at most %d fit side by side", *key,
                        json_object_size(*groups), COMPARED_MAX);
        text_append(&comparison->keys, "%s%s", comparison->keys ? ", " : "", *key);
        text_make_printable(comparison->keys);
    }
    return true;
}

static void add_figures(struct study *study, const json_t *trials)
{
    const char *name = NULL;
    json_t *value = NULL;
    for (size_t t = 0; t < json_array_size(trials); t++)
        json_object_foreach(json_array_get(trials, t), name, value)
        {
            if (outcome_is_figure(name, value))
                study_add_figure(study, name);
        }
}

static int by_seed(const void *left, const void *right)
{
    const struct result *a = left, *b = right;
    return (a->seed > b->seed) - (a->seed < b->seed);
}

static bool add_group(struct comparison *comparison, const char *name, const json_t *trials,
                      struct error *error)
{
    struct group *group = study_add_group(&comparison->study, name, (long)json_array_size(trials));
    json_t *members = json_pack("{s:[], s:[]}", "ids", "varies");
    json_array_append_new(comparison->members, members);
    for (long i = 0; i < group->count; i++) {
        const json_t *trial = json_array_get(trials, i);
        group->results[i].seed = json_integer_value(json_object_get(trial, "seed"));
        study_take(&comparison->study, &group->results[i], trial);
        json_append_to(members, "ids", json_string(json_text(trial, "id")));
    }
    qsort(group->results, group->count, sizeof *group->results, by_seed);
    json_auto_t *varying = trials_varying_keys(trials, error);
    json_object_del(varying, "seed");
    for (void *at = json_object_iter(varying); at; at = json_object_iter_next(varying, at))
        json_append_to(members, "varies", json_string(json_object_iter_key(at)));
    return varying != NULL;
}

/* A group stands for its first trial's settings. */
static bool add_groups(struct comparison *comparison, struct error *error)
{
    json_auto_t *groups = NULL, *firsts = json_array();
    if (!make_groups(comparison, &groups, error))
        return false;
    const long count = (long)json_object_size(groups); /* tags may put a trial in each of them */
    study_init(&comparison->study, count, count * (long)json_array_size(comparison->trials));
    add_figures(&comparison->study, comparison->trials);
    comparison->members = json_array();
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at)) {
        json_array_append(firsts, json_array_get(json_object_iter_value(at), 0));
        if (!add_group(comparison, json_object_iter_key(at), json_object_iter_value(at), error))
            return false;
    }
    comparison->settings = trials_differing_settings(firsts, error);
    if (comparison->by_count > 0)
        json_object_del(comparison->settings, "seed");
    return comparison->settings != NULL;
}

bool compare_trials(struct comparison *comparison, struct error *error)
{
    if (!add_groups(comparison, error))
        return false;
    struct log_reader *base =
        log_open(json_text(json_array_get(comparison->trials, 0), "log"), error);
    const struct topic *topic = base && !comparison->by_count ? log_topic(base, "signals") : NULL;
    for (size_t i = 1; topic && i < topic->count && i <= MAIN_SIGNALS; i++)
        snprintf(comparison->signals[comparison->signal_count++].name, NAME_SIZE, "%s",
                 topic->fields[i].name);
    bool sound = base != NULL;
    for (int i = 0; sound && i < comparison->tolerance_count; i++)
        sound = compare_take_tolerance(comparison, comparison->tolerances[i], topic, error);
    for (long g = 1; sound && g < comparison->study.group_count; g++) {
        sound = !topic || compare_signals(comparison, g, error);
        if (comparison->tolerance_count > 0)
            compare_find_regressions(comparison, g);
    }
    log_close(base);
    return sound;
}

void comparison_free(struct comparison *comparison)
{
    json_decref(comparison->members);
    json_decref(comparison->settings);
    free(comparison->keys);
    free(comparison->regressions);
    study_free(&comparison->study);
}
