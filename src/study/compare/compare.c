#include "study/compare/compare.h"

#include "base/text.h"
#include "log/log_reader.h"
#include "log/logged_settings.h"
#include "log/outcome.h"
#include "math/statistics.h"
#include "study/compare/align.h"
#include "study/compare/tolerance.h"

enum { MAIN_SIGNALS = 6 }; /* a log's first ones, which are compared unasked */

/* Each column is an array of trials: a group, or one trial alone. */
struct columns {
    json_t *members[COMPARED_MAX];
    size_t count;
};

static void join_group(json_t *groups, const char *name, json_t *trial)
{
    if (!json_object_get(groups, name))
        json_object_set_new(groups, name, json_array());
    json_array_append(json_object_get(groups, name), trial);
}

/* {"name": [trials]}, in the order in which they first appear. */
static json_t *groups_by(json_t *trials, const char *by)
{
    json_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_t *trial = json_array_get(trials, i);
        const json_t *tags = json_object_get(trial, "tags");
        bool by_tag = strcmp(by, "tag") == 0;
        for (size_t t = 0; by_tag && t < json_array_size(tags); t++)
            join_group(groups, json_item_text(tags, t), trial);
        const json_t *value = by_tag ? NULL : trial_value(trial, by);
        char name[128] = "";
        if (value && !json_is_string(value))
            json_dumpb(value, name, sizeof name - 1, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        if (value)
            join_group(groups, json_is_string(value) ? json_string_value(value) : name, trial);
    }
    return groups;
}

static json_t *interval_json(struct confidence interval)
{
    return isnan(interval.low)
               ? json_null()
               : json_pack("[o, o]", json_finite(interval.low), json_finite(interval.high));
}

static void push(json_t *object, const char *key, json_t *value)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), value);
}

static bool is_aborted(const json_t *trial)
{
    return strcmp(json_text(trial, "verdict"), verdict_name(VERDICT_ABORTED)) == 0;
}

static size_t aborted_in(const json_t *members)
{
    size_t aborted = 0;
    for (size_t i = 0; i < json_array_size(members); i++)
        aborted += is_aborted(json_array_get(members, i));
    return aborted;
}

/* A trial that stopped halfway would pass for a quick and calm one, so it is left out of a mean. */
static struct tally tally_of(const json_t *members, const char *figure)
{
    const bool any_ended = aborted_in(members) < json_array_size(members);
    struct tally tally = {0};
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *trial = json_array_get(members, i);
        double value = json_number_in(trial, figure);
        if (!isnan(value) && !(any_ended && is_aborted(trial)))
            tally_add(&tally, value);
    }
    if (tally.count == 0)
        tally.mean = tally.least = tally.most = NAN;
    return tally;
}

static json_t *figure_json(const struct columns *columns, const char *name, bool grouped)
{
    json_t *figure = json_object();
    struct tally base = tally_of(columns->members[0], name);
    for (size_t i = 0; i < columns->count; i++) {
        struct tally tally = tally_of(columns->members[i], name);
        json_t *own =
            grouped ? NULL : json_object_get(json_array_get(columns->members[i], 0), name);
        push(figure, "value", json_is_number(own) ? json_incref(own) : json_finite(tally.mean));
        push(figure, "difference", json_finite(tally.mean - base.mean));
        if (!grouped)
            continue;
        push(figure, "deviation", json_finite(tally_deviation(&tally)));
        push(figure, "min", json_finite(tally.least));
        push(figure, "max", json_finite(tally.most));
        push(figure, "interval", interval_json(confidence_of_mean(&tally)));
        push(figure, "difference_interval",
             i ? interval_json(confidence_of_difference(&base, &tally)) : json_null());
    }
    return figure;
}

static json_t *figures_json(const struct columns *columns, bool grouped)
{
    json_t *figures = json_object(), *value = NULL;
    const char *name = NULL;
    for (size_t i = 0; i < columns->count; i++)
        for (size_t t = 0; t < json_array_size(columns->members[i]); t++)
            json_object_foreach(json_array_get(columns->members[i], t), name, value)
            {
                if (outcome_is_figure(name, value) && !json_object_get(figures, name))
                    json_object_set_new(figures, name, figure_json(columns, name, grouped));
            }
    return figures;
}

static double passes_in(const json_t *members)
{
    double passed = 0;
    for (size_t i = 0; i < json_array_size(members); i++)
        passed += strcmp(json_text(json_array_get(members, i), "verdict"), "pass") == 0;
    return passed;
}

static json_t *group_json(const char *name, const json_t *members)
{
    json_t *ids = json_array(), *plants = json_object();
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *trial = json_array_get(members, i);
        json_array_append(ids, json_object_get(trial, "id"));
        const char *plant = outcome_plant(trial);
        json_int_t before = json_integer_value(json_object_get(plants, plant));
        json_object_set_new(plants, plant, json_integer(before + 1));
    }
    double passed = passes_in(members), count = (double)json_array_size(members);
    return json_pack("{s:s, s:i, s:i, s:i, s:o, s:o, s:o}", "name", name, "count", (int)count,
                     "passed", (int)passed, "aborted", (int)aborted_in(members), "pass_interval",
                     interval_json(confidence_of_share(passed, count)), "plants", plants, "ids",
                     ids);
}

static bool make_groups(const struct compare_request *request, struct columns *columns,
                        json_t *comparison, struct error *error)
{
    json_t *groups = groups_by(request->trials, request->by), *members = NULL;
    size_t count = json_object_size(groups);
    const char *name = NULL;
    json_object_set_new(comparison, "by", json_printable(request->by));
    json_object_foreach(count <= COMPARED_MAX ? groups : NULL, name, members)
    {
        columns->members[columns->count++] = json_incref(members);
        push(comparison, "groups", group_json(name, members));
    }
    json_decref(groups);
    if (count == 0)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "none of these trials has a \"%s\". Group by tag, or by a key such as strategy.",
            request->by);
    return count <= COMPARED_MAX ||
           FAIL(error, STATUS_BAD_INPUT, "%s makes %zu groups, and at most %d fit side by side",
                request->by, count, COMPARED_MAX);
}

static bool make_singles(json_t *trials, struct columns *columns, json_t *comparison,
                         struct error *error)
{
    size_t count = json_array_size(trials);
    if (count < 2 || count > COMPARED_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "compare takes 2 to %d trials, and has %zu. More can be grouped with --by.",
                    COMPARED_MAX, count);
    for (; columns->count < count; columns->count++)
        columns->members[columns->count] = json_pack("[O]", json_array_get(trials, columns->count));
    json_object_set(comparison, "trials", trials);
    return true;
}

/* A group stands for its first trial's settings, and says which of them its others do not share. */
static bool add_settings(const struct columns *columns, json_t *comparison, struct error *error)
{
    json_t *firsts = json_array(), *groups = json_object_get(comparison, "groups");
    bool sound = true;
    for (size_t i = 0; sound && i < columns->count; i++) {
        json_array_append(firsts, json_array_get(columns->members[i], 0));
        sound =
            !groups || json_object_set_new(json_array_get(groups, i), "varies",
                                           trials_varying_keys(columns->members[i], error)) == 0;
    }
    json_t *differing = sound ? trials_differing_settings(firsts, error) : NULL;
    if (groups)
        json_object_del(differing, "seed");
    json_decref(firsts);
    return json_object_set_new(comparison, "settings", differing) == 0;
}

/* {"name": whether it is a main one} for each of the trial's signals. */
static json_t *signals_of(const json_t *trial, struct error *error)
{
    struct log_reader *reader = log_open(json_text(trial, "log"), error);
    if (!reader)
        return NULL;
    const struct topic *topic = log_topic(reader, "signals");
    json_t *names = json_object();
    for (size_t i = 1; i < topic->count; i++)
        json_object_set_new(names, topic->fields[i].name, json_boolean(i <= MAIN_SIGNALS));
    log_close(reader);
    return names;
}

static bool add_signals(json_t *trials, json_t *names, json_t *comparison, struct error *error)
{
    struct signal_gap gaps[MAIN_SIGNALS + TOLERANCES_MAX];
    size_t count = 0;
    json_t *table = json_object(), *wanted = NULL;
    json_object_set_new(comparison, "signals", table);
    const char *name = NULL;
    json_object_foreach(names, name, wanted)
    {
        if (!json_is_true(wanted))
            continue;
        gaps[count++].name = name;
        json_object_set_new(table, name,
                            json_pack("{s:[i], s:[i]}", "rms_difference", 0, "max_difference", 0));
    }
    for (size_t i = 1; i < json_array_size(trials); i++) {
        if (!signal_gaps(json_array_get(trials, 0), json_array_get(trials, i), gaps, count, error))
            return false;
        for (const struct signal_gap *gap = gaps; gap < gaps + count; gap++) {
            push(json_object_get(table, gap->name), "rms_difference", json_finite(gap->rms));
            push(json_object_get(table, gap->name), "max_difference", json_finite(gap->most));
        }
    }
    return true;
}

static bool add_signals_and_regressions(const struct compare_request *request, json_t *comparison,
                                        struct error *error)
{
    json_t *names =
        request->by ? json_object() : signals_of(json_array_get(request->trials, 0), error);
    struct tolerance tolerances[TOLERANCES_MAX];
    bool sound = names != NULL;
    for (int i = 0; sound && i < request->tolerance_count; i++) {
        sound = tolerance_parse(request->tolerances[i], json_object_get(comparison, "figures"),
                                names, &tolerances[i], error);
        if (json_object_get(names, tolerances[i].name))
            json_object_set_new(names, tolerances[i].name, json_true());
    }
    sound = sound && (request->by || add_signals(request->trials, names, comparison, error));
    if (sound)
        json_object_set_new(comparison, "regressions",
                            find_regressions(comparison, tolerances, request->tolerance_count));
    json_decref(names);
    return sound;
}

json_t *compare_trials(const struct compare_request *request, struct error *error)
{
    json_t *comparison = json_object();
    struct columns columns = {0};
    bool sound = request->by ? make_groups(request, &columns, comparison, error)
                             : make_singles(request->trials, &columns, comparison, error);
    for (size_t i = 0; i < columns.count; i++)
        push(
            comparison, "pass_rate",
            json_real(passes_in(columns.members[i]) / (double)json_array_size(columns.members[i])));
    json_object_set_new(comparison, "figures", figures_json(&columns, request->by != NULL));
    sound = sound && add_settings(&columns, comparison, error) &&
            add_signals_and_regressions(request, comparison, error);
    for (size_t i = 0; i < columns.count; i++)
        json_decref(columns.members[i]);
    if (sound)
        return comparison;
    json_decref(comparison);
    return NULL;
}
