#include "report/junit.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "log/outcome.h"
#include "log/output.h"

struct junit {
    FILE *out, *cases; /* the counts come first in the file, so the cases wait in memory */
    char *path, *text;
    size_t size;
    long tests, failures, errors;
    double time;
};

struct junit *junit_open(const char *path, struct error *error)
{
    FILE *out = output_open(path, error);
    if (!out)
        return NULL;
    struct junit *junit = allocated(calloc(1, sizeof *junit));
    junit->out = out;
    junit->path = allocated(strdup(path));
    junit->cases = allocated(open_memstream(&junit->text, &junit->size));
    return junit;
}

static void put_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    output_markup(out, value);
    fputc('"', out);
}

void junit_add(struct junit *junit, const char *name, const json_t *outcome)
{
    if (!junit)
        return;
    char own_name[256];
    snprintf(own_name, sizeof own_name, "%s on %s (%s), seed %lld", json_text(outcome, "strategy"),
             json_text(outcome, "rig"), outcome_plant(outcome),
             json_integer_value(json_object_get(outcome, "seed")));
    double time = json_number_value(json_object_get(outcome, "logged_s"));
    FILE *out = junit->cases;
    fputs("<testcase", out);
    put_attribute(out, "classname", json_text(outcome, "profile"));
    put_attribute(out, "name", name ? name : own_name);
    fprintf(out, " time=\"%.3f\">", time);
    junit->tests++;
    junit->time += time;
    const char *verdict = json_text(outcome, "verdict");
    if (strcmp(verdict, verdict_name(VERDICT_PASS)) != 0) {
        bool failed = strcmp(verdict, verdict_name(VERDICT_FAIL)) == 0;
        ++*(failed ? &junit->failures : &junit->errors);
        fputs(failed ? "<failure" : "<error", out);
        put_attribute(out, "type", verdict);
        put_attribute(out, "message", json_text(outcome, "reason"));
        fputs("/>", out);
    }
    AUTO_FREE char *figures = NULL;
    FILE *printed = allocated(open_memstream(&figures, &(size_t){0}));
    outcome_print(printed, outcome);
    fclose(printed);
    fputs("<system-out>", out);
    output_markup(out, figures);
    fputs("</system-out></testcase>\n", out);
}

bool junit_close(struct junit *junit, struct error *error)
{
    if (!junit)
        return true;
    fclose(junit->cases);
    char counts[128];
    snprintf(counts, sizeof counts, "tests=\"%ld\" failures=\"%ld\" errors=\"%ld\" time=\"%.3f\"",
             junit->tests, junit->failures, junit->errors, junit->time);
    fprintf(junit->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
            "<testsuite name=\"spillrig\" %s>\n%s</testsuite>\n</testsuites>\n",
            counts, counts, junit->text);
    bool written = output_close(junit->out, junit->path, error);
    free(junit->path);
    free(junit->text);
    free(junit);
    return written;
}
