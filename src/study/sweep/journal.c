#include "study/sweep/journal.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "log/output.h"

/* The path of the next file of this sweep, which the caller frees; or NULL, with `files` closed. */
static char *next_file(const struct sweep *sweep, const char *folder, DIR *files)
{
    char start[32];
    size_t length = (size_t)snprintf(start, sizeof start, "sweep-%08x-", sweep->identity);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (strncmp(entry->d_name, start, length) == 0)
            return file_format("%s/%s", folder, entry->d_name);
    if (files)
        closedir(files);
    return NULL;
}

/* A line that an interruption cut short is no JSON, so its trial simply runs again. */
static void read_file(struct sweep *sweep, FILE *file)
{
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, file) > 0) {
        json_t *entry = json_loads(line, 0, NULL), *outcome = NULL;
        json_int_t trial = -1;
        if (json_unpack(entry, "{s:I, s:o}", "trial", &trial, "outcome", &outcome) == 0 &&
            trial >= 0 && trial < grid_trials(&sweep->grid) && sweep_is_due(sweep, trial)) {
            study_take(&sweep->study, sweep_result(sweep, trial), outcome);
            sweep->resumed++;
        }
        json_decref(entry);
    }
    free(line);
}

bool journal_open(struct sweep *sweep, const char *folder, struct error *error)
{
    DIR *files = opendir(folder);
    for (char *path; (path = next_file(sweep, folder, files)); free(path)) {
        FILE *file = fopen(path, "re");
        if (file) {
            read_file(sweep, file);
            fclose(file);
        }
    }
    char *path = file_format("%s/sweep-%08x-%ld-of-%ld.jsonl", folder, sweep->identity,
                             sweep->shard + 1, sweep->shards);
    output_make_folders(path);
    sweep->journal = fopen(path, "ae");
    if (sweep->journal)
        fputc('\n', sweep->journal); /* ends a line that was cut short */
    else
        error_set(error, STATUS_BAD_INPUT,
                  "cannot keep the sweep's progress in %s: %s. Name another folder with --dir.",
                  path, strerror(errno));
    free(path);
    return sweep->journal != NULL;
}

void journal_add(struct sweep *sweep, long trial, json_t *outcome)
{
    study_take(&sweep->study, sweep_result(sweep, trial), outcome);
    char *text = allocated(json_dumps(outcome, JSON_COMPACT));
    fprintf(sweep->journal, "{\"trial\":%ld,\"outcome\":%s}\n", trial, text);
    free(text);
    json_decref(outcome);
}

json_t *journal_refusal(const struct error *error)
{
    return json_pack("{s:s, s:o}", "verdict", ending_name(ENDING_REFUSED), "reason",
                     json_printable(error->text));
}

bool journal_flush(struct sweep *sweep)
{
    return fflush(sweep->journal) == 0 && !ferror(sweep->journal);
}

void journal_remove(const struct sweep *sweep, const char *folder)
{
    DIR *files = opendir(folder);
    for (char *path; (path = next_file(sweep, folder, files)); free(path))
        unlink(path);
}
