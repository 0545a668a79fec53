/* Where settings come from. */
#pragma once

enum { OVERRIDES_MAX = 128 };

/* Later sources win: defaults, rig, profile, each --with file, each --set. */
struct settings_sources {
    const char *rig;     /* a file or a built-in name; NULL for so101 */
    const char *profile; /* a file or an example's name; NULL for none */
    /* YAML to read in place of either. Its paths start from the working folder. */
    const char *rig_text, *profile_text;
    const char *with[OVERRIDES_MAX];
    const char *set[OVERRIDES_MAX]; /* KEY=VALUE */
    int with_count, set_count;
};
