#include "study/compare/compare.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/text.h"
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

/* Splits each of {"name": [trials]} by one more key, and releases them. */
static json_t *split(json_t *groups, const char *key)
{
    json_t *finer = json_object(), *trials = NULL;
    const char *name = NULL;
    json_object_foreach(groups, name, trials)
    {
        for (size_t t = 0; t < json_array_size(trials); t++) {
            json_t *trial = json_array_get(trials, t), *values = values_of(trial, key);
            for (size_t i = 0; i < json_array_size(values); i++) {
                char *longer =
                    file_format("%s%s%s", name, *name ? ", " : "", json_item_text(values, i));
                json_append_to(finer, longer, json_incref(trial));
                free(longer);
            }
            json_decref(values);
        }
    }
    json_decref(groups);
    return finer;
}

static json_t *groups_of(const struct compare_request *request, struct error *error)
{
    const size_t count = json_array_size(request->trials);
    if (request->by_count == 0 && (count < 2 || count > COMPARED_MAX)) {
        error_set(error, STATUS_BAD_INPUT,
                  "compare takes 2 to %d trials, and has %zu. More can be grouped with --by.",
                  COMPARED_MAX, count);
        return NULL;
    }
    json_t *groups = request->by_count ? json_pack("{s:O}", "", request->trials) : json_object();
    for (size_t i = 0; request->by_count == 0 && i < count; i++)
        json_append_to(groups, group_letter((long)i).text,
                       json_incref(json_array_get(request->trials, i)));
    for (int i = 0; i < request->by_count; i++) {
        groups = split(groups, request->by[i]);
        if (json_object_size(groups) == 0)
            error_set(
                error, STATUS_BAD_INPUT,
                "none of these trials has a \"%s\". Group by tag, or by a key such as strategy.",
                request->by[i]);
        else if (json_object_size(groups) > COMPARED_MAX)
            error_set(error, STATUS_BAD_INPUT,
                      "%s makes %zu groups, and at most %d fit side by side", request->by[i],
                      json_object_size(groups), COMPARED_MAX);
        else
            continue;
        json_decref(groups);
        return NULL;
    }
    return groups;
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

static void fill_study(struct comparison *comparison, json_t *groups)
{
    struct study *study = &comparison->study;
    const char *name = NULL;
    json_t *members = NULL;
    long total = 0, index = 0;
    json_object_foreach(groups, name, members)
    {
        total += (long)json_array_size(members);
    }
    study_init(study, (long)json_object_size(groups), total);
    add_figures(study, comparison->request->trials);
    struct result *next = study->results;
    json_object_foreach(groups, name, members)
    {
        struct group group = {allocated(strdup(name)), next, (long)json_array_size(members)};
        for (long i = 0; i < group.count; i++, next++) {
            next->seed = json_integer_value(json_object_get(json_array_get(members, i), "seed"));
            study_take(study, next, json_array_get(members, i));
        }
        qsort(group.results, group.count, sizeof *next, by_seed);
        comparison->members[index] = json_incref(members);
        study->groups[index++] = group;
    }
}

/* A group stands for its first trial's settings, and says which of them its others do not share. */
static bool add_settings(struct comparison *comparison, struct error *error)
{
    json_t *firsts = json_array();
    bool sound = true;
    for (long i = 0; sound && i < comparison->study.group_count; i++) {
        json_array_append(firsts, json_array_get(comparison->members[i], 0));
        sound = (comparison->varying[i] = trials_varying_keys(comparison->members[i], error));
        json_object_del(comparison->varying[i], "seed");
    }
    comparison->settings = sound ? trials_differing_settings(firsts, error) : NULL;
    if (comparison->request->by_count > 0)
        json_object_del(comparison->settings, "seed");
    json_decref(firsts);
    return comparison->settings != NULL;
}

/* The main ones, and any that a tolerance names. */
static bool add_signals(struct comparison *comparison, const struct topic *topic,
                        const struct tolerance *tolerances, struct error *error)
{
    const char *names[COUNT_OF(comparison->signals)];
    for (size_t i = 1; i < topic->count && comparison->signal_count < (int)COUNT_OF(names); i++) {
        bool wanted = i <= MAIN_SIGNALS;
        for (int t = 0; t < comparison->request->tolerance_count; t++)
            wanted |= strcmp(tolerances[t].name, topic->fields[i].name) == 0;
        if (wanted)
            names[comparison->signal_count++] = topic->fields[i].name;
    }
    const json_t *trials = comparison->request->trials;
    for (size_t t = 1; t < json_array_size(trials); t++) {
        struct signal_gap gaps[COUNT_OF(names)];
        if (!signal_gaps(json_array_get(trials, 0), json_array_get(trials, t), names,
                         comparison->signal_count, gaps, error))
            return false;
        for (int i = 0; i < comparison->signal_count; i++) {
            snprintf(comparison->signals[i].name, NAME_SIZE, "%s", names[i]);
            comparison->signals[i].gaps[t] = gaps[i];
        }
    }
    return true;
}

static bool add_signals_and_regressions(struct comparison *comparison, struct error *error)
{
    const struct compare_request *request = comparison->request;
    struct log_reader *base = log_open(json_text(json_array_get(request->trials, 0), "log"), error);
    const struct topic *topic = base && request->by_count == 0 ? log_topic(base, "signals") : NULL;
    struct tolerance tolerances[TOLERANCES_MAX];
    bool sound = base != NULL;
    for (int i = 0; sound && i < request->tolerance_count; i++)
        sound = tolerance_parse(request->tolerances[i], &comparison->study, topic, &tolerances[i],
                                error);
    sound = sound && (!topic || add_signals(comparison, topic, tolerances, error));
    if (sound)
        comparison->regressions = find_regressions(comparison, tolerances);
    log_close(base);
    return sound;
}

bool compare_trials(struct comparison *comparison, const struct compare_request *request,
                    struct error *error)
{
    *comparison = (struct comparison){.request = request};
    json_t *groups = groups_of(request, error);
    if (!groups)
        return false;
    fill_study(comparison, groups);
    json_decref(groups);
    return add_settings(comparison, error) && add_signals_and_regressions(comparison, error);
}

void comparison_free(struct comparison *comparison)
{
    for (int i = 0; i < COMPARED_MAX; i++) {
        json_decref(comparison->members[i]);
        json_decref(comparison->varying[i]);
    }
    json_decref(comparison->settings);
    free(comparison->regressions);
    study_free(&comparison->study);
}
