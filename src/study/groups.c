#include "study/groups.h"

#include <stdlib.h>
#include <string.h>

void study_init(struct study *study, long groups, long results)
{
    *study = (struct study){.results = allocated(calloc(results + 1, sizeof *study->results)),
                            .groups = allocated(calloc(groups + 1, sizeof *study->groups))};
}

struct group *study_add_group(struct study *study, const char *name, long results)
{
    struct group *group = &study->groups[study->group_count++];
    *group = (struct group){allocated(strdup(name)), study->results + study->result_count, results};
    study->result_count += results;
    return group;
}

static void result_free(struct result *result)
{
    free(result->figures);
    free(result->reason);
    free(result->log);
}

void study_free(struct study *study)
{
    for (long i = 0; i < study->result_count; i++)
        result_free(&study->results[i]);
    for (long i = 0; i < study->group_count; i++)
        free(study->groups[i].name);
    free(study->results);
    free(study->groups);
}

int study_figure(const struct study *study, const char *name)
{
    for (int i = 0; i < study->figure_count; i++)
        if (strcmp(study->figures[i], name) == 0)
            return i;
    return -1;
}

void study_add_figure(struct study *study, const char *name)
{
    if (study_figure(study, name) < 0 && study->figure_count < STUDY_FIGURES_MAX &&
        strlen(name) < NAME_SIZE)
        snprintf(study->figures[study->figure_count++], NAME_SIZE, "%s", name);
}

const char *ending_name(enum ending ending)
{
    static const char *const names[ENDINGS] = {"", "pass", "fail", "aborted", "refused"};
    return names[ending];
}

struct number_text group_letter(long index)
{
    struct number_text letter = {{(char)('A' + index % 26)}};
    if (index >= 26)
        snprintf(letter.text + 1, sizeof letter.text - 1, "%ld", index / 26 + 1);
    return letter;
}

static char *copy_of(const json_t *outcome, const char *key)
{
    return *json_text(outcome, key) ? allocated(strdup(json_text(outcome, key))) : NULL;
}

void study_take(const struct study *study, struct result *result, const json_t *outcome)
{
    double *figures = allocated(calloc(study->figure_count + 1, sizeof *figures));
    for (int i = 0; i < study->figure_count; i++)
        figures[i] = outcome_figure(outcome, study->figures[i]);
    result_free(result);
    *result = (struct result){ENDING_PASS, outcome_plant_kind(outcome), result->seed,
                              figures,     copy_of(outcome, "reason"),  copy_of(outcome, "log")};
    while (result->ending != ENDING_REFUSED &&
           strcmp(ending_name(result->ending), json_text(outcome, "verdict")) != 0)
        result->ending++;
}

static bool is_worse(const struct result *result, const struct result *than, int risk)
{
    static const int rank[] = {[ENDING_REFUSED] = 1, [ENDING_ABORTED] = 2, [ENDING_FAIL] = 3};
    if (result->ending != than->ending)
        return rank[result->ending] > rank[than->ending];
    return risk >= 0 && result->figures[risk] > than->figures[risk];
}

struct census group_census(const struct study *study, const struct group *group)
{
    const int risk = study_figure(study, "spill_risk");
    struct census census = {0};
    for (const struct result *one = group->results; one < group->results + group->count; one++) {
        if (one->ending == ENDING_NONE)
            continue;
        census.trials++;
        census.endings[one->ending]++;
        census.plants[one->plant] += one->ending != ENDING_REFUSED;
        if (!census.worst || is_worse(one, census.worst, risk))
            census.worst = one;
    }
    census.passed = (double)census.endings[ENDING_PASS] / (double)census.trials;
    census.pass_rate =
        confidence_of_share((double)census.endings[ENDING_PASS], (double)census.trials);
    return census;
}

long study_baseline(const struct study *study)
{
    for (long g = 0; g < study->group_count; g++)
        for (long i = 0; i < study->groups[g].count; i++) {
            const enum ending ending = study->groups[g].results[i].ending;
            if (ending != ENDING_NONE && ending != ENDING_REFUSED)
                return g;
        }
    return 0;
}

/* A trial that stopped halfway would pass for a quick and calm one, so it has no part in a mean. */
static double ended_figure(const struct result *result, int figure)
{
    const bool ended = result->ending == ENDING_PASS || result->ending == ENDING_FAIL;
    return ended ? result->figures[figure] : NAN;
}

static struct tally tally_of(const struct group *group, int figure, bool aborted)
{
    struct tally tally = {0};
    for (const struct result *one = group->results; one < group->results + group->count; one++) {
        const bool partial = aborted && one->ending == ENDING_ABORTED;
        const double value = partial ? one->figures[figure] : ended_figure(one, figure);
        if (!isnan(value))
            tally_add(&tally, value);
    }
    if (tally.count == 0)
        tally.mean = tally.least = tally.most = NAN;
    return tally;
}

static bool repeats_a_seed(const struct group *group)
{
    for (long i = 1; i < group->count; i++)
        if (group->results[i].seed == group->results[i - 1].seed)
            return true;
    return false;
}

/* The differences seed by seed. There are none unless every seed of one group has one partner. */
static struct tally paired_differences(const struct group *base, const struct group *other,
                                       int figure)
{
    struct tally differences = {0};
    long pairs = 0;
    for (long a = 0, b = 0; a < base->count && b < other->count;) {
        const struct result *first = &base->results[a], *second = &other->results[b];
        const double difference = ended_figure(second, figure) - ended_figure(first, figure);
        if (first->seed == second->seed && !isnan(difference))
            tally_add(&differences, difference);
        pairs += first->seed == second->seed;
        a += first->seed <= second->seed;
        b += second->seed <= first->seed;
    }
    const bool all = pairs == base->count || pairs == other->count;
    return all && !repeats_a_seed(base) && !repeats_a_seed(other) ? differences : (struct tally){0};
}

static enum finding finding_of(struct confidence difference)
{
    if (isnan(difference.low))
        return FINDING_NONE;
    if (difference.low == 0 && difference.high == 0)
        return FINDING_SAME;
    return difference.low > 0    ? FINDING_HIGHER
           : difference.high < 0 ? FINDING_LOWER
                                 : FINDING_NOISE;
}

struct statistics group_statistics(const struct study *study, const struct group *group, int figure)
{
    const struct tally ended = tally_of(group, figure, false);
    const struct tally own = ended.count > 0 ? ended : tally_of(group, figure, true);
    const struct group *baseline = &study->groups[study_baseline(study)];
    const struct tally base = tally_of(baseline, figure, false);
    struct statistics found = {
        .mean = own.mean,
        .deviation = tally_deviation(&own),
        .least = own.least,
        .most = own.most,
        .worst = figure_is_worse_when_lower(study->figures[figure]) ? own.least : own.most,
        .interval = confidence_of_mean(&own),
        .difference = ended.mean - base.mean,
        .difference_interval = {NAN, NAN}};
    if (group == baseline)
        return found;
    const struct tally pairs = paired_differences(baseline, group, figure);
    found.paired = pairs.count >= 2;
    found.difference = found.paired ? pairs.mean : found.difference;
    found.difference_interval =
        found.paired ? confidence_of_mean(&pairs) : confidence_of_difference(&base, &ended);
    found.finding = finding_of(found.difference_interval);
    return found;
}

const char *finding_name(enum finding finding)
{
    static const char *const names[] = {"", "same", "within noise", "lower", "higher"};
    return names[finding];
}

bool figure_is_worse_when_lower(const char *name)
{
    return strncmp(name, "least_", strlen("least_")) == 0;
}
