/*
 * A sweep's results on disk as they come, one JSON object a line. Each shard has a file, named by
 * the sweep's identity. A sweep reads all of its own, which is how it resumes and how shards merge.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "log/output.h"
#include "study/sweep/sweep.h"

/* The path of the next file of this sweep, which the caller frees; or NULL, with `files` closed. */
static char *next_file(const struct sweep *sweep, DIR *files)
{
    AUTO_FREE char *start = file_format("sweep-%08x-", sweep->identity);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (strncmp(entry->d_name, start, strlen(start)) == 0)
            return file_format("%s/%s", sweep->folder, entry->d_name);
    if (files)
        closedir(files);
    return NULL;
}

/* A line that an interruption cut short is no JSON, so its trial simply runs again. */
static void read_file(struct sweep *sweep, const char *path)
{
    FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        json_auto_t *entry = json_loads(line, 0, NULL);
        json_t *outcome = NULL;
        json_int_t trial = -1;
        if (json_unpack(entry, "{s:I, s:o}", "trial", &trial, "outcome", &outcome) == 0 &&
            trial >= 0 && trial < grid_trials(&sweep->grid) && sweep_is_due(sweep, trial)) {
            study_take(&sweep->study, sweep_result(sweep, trial), outcome);
            sweep->resumed++;
        }
    }
    if (file)
        fclose(file);
}

bool journal_open(struct sweep *sweep, struct error *error)
{
    DIR *files = opendir(sweep->folder);
    for (char *path; (path = next_file(sweep, files)); free(path))
        read_file(sweep, path);
    AUTO_FREE char *path = file_format("%s/sweep-%08x-%ld-of-%ld.jsonl", sweep->folder,
                                       sweep->identity, sweep->shard + 1, sweep->shards);
    output_make_folders(path);
    sweep->journal = fopen(path, "ae");
    if (!sweep->journal)
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot keep the sweep's progress in %s: %s. Name another folder with --dir.",
                    path, strerror(errno));
    fputc('\n', sweep->journal); /* ends a line that was cut short */
    return true;
}

void journal_add(struct sweep *sweep, long trial, json_t *outcome, const struct error *refusal)
{
    json_auto_t *entry = outcome ? outcome
                                 : json_pack("{s:s, s:s}", "verdict", ending_name(ENDING_REFUSED),
                                             "reason", refusal->text);
    study_take(&sweep->study, sweep_result(sweep, trial), entry);
    AUTO_FREE char *text = allocated(json_dumps(entry, JSON_COMPACT));
    fprintf(sweep->journal, "{\"trial\":%ld,\"outcome\":%s}\n", trial, text);
}

bool journal_flush(struct sweep *sweep)
{
    return fflush(sweep->journal) == 0 && !ferror(sweep->journal);
}

void journal_remove(const struct sweep *sweep)
{
    DIR *files = opendir(sweep->folder);
    for (char *path; (path = next_file(sweep, files)); free(path))
        unlink(path);
}
