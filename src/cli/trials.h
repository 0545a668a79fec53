/* How commands name trials: by path, id, "last", folder or tag, narrowed by CLI_FILTERS. */
#pragma once

#include "cli/cli.h"

/* The row of --by, for a struct compare_request. */
#define CLI_BY_OPTION(request)                                                                     \
    {                                                                                              \
        "by", "KEY", "Group trials by \"tag\" or by a setting, such as strategy; may be repeated", \
            .text = (request).by, .count = &(request).by_count, .most = GROUP_KEYS_MAX             \
    }

bool cli_has_filters(const struct cli_options *options);

/*
 * The summaries of the trials that the arguments name, each a log, an id, "last", "last~N", a
 * folder or "tag:NAME"; with no arguments, of the whole folder of trials. Warns of files that it
 * leaves out. NULL on failure.
 */
json_t *cli_trials(const struct cli_options *options, struct error *error);
