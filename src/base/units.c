#include "base/units.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"

/* `per` of a symbol make `si`. Dividing first keeps 30 mm at 0.03 and 90 deg at pi/2 exactly. */
struct symbol {
    const char *text;
    double per, si;
};

enum { SYMBOLS_MAX = 7 };

static const struct {
    const char *noun;
    int handy;                          /* the symbol that people use for modest values */
    struct symbol symbols[SYMBOLS_MAX]; /* SI first */
} units[UNITS] = {
    [UNIT_NONE] = {"a plain number", 0, {{"", 1, 1}}},
    [UNIT_SHARE] = {"a share", 0, {{"", 1, 1}, {"%", 100, 1}}},
    [UNIT_LENGTH] =
        {"a length",
         1,
         {{"m", 1, 1}, {"mm", 1e3, 1}, {"cm", 100, 1}, {"um", 1e6, 1}, {"in", 1e4, 254}}},
    [UNIT_VOLUME] = {"a volume",
                     1,
                     {{"m^3", 1, 1},
                      {"ml", 1e6, 1},
                      {"cl", 1e5, 1},
                      {"dl", 1e4, 1},
                      {"l", 1e3, 1},
                      {"cm^3", 1e6, 1}}},
    [UNIT_SPEED] = {"a speed", 0, {{"m/s", 1, 1}, {"mm/s", 1e3, 1}, {"cm/s", 100, 1}}},
    [UNIT_ACCEL] = {"an acceleration", 0, {{"m/s^2", 1, 1}, {"mm/s^2", 1e3, 1}, {"g", 1, GRAVITY}}},
    [UNIT_TIME] = {"a time",
                   1,
                   {{"s", 1, 1},
                    {"ms", 1e3, 1},
                    {"us", 1e6, 1},
                    {"ns", 1e9, 1},
                    {"min", 1, 60},
                    {"h", 1, 3600}}},
    [UNIT_FREQUENCY] = {"a frequency", 0, {{"Hz", 1, 1}, {"kHz", 1, 1e3}, {"1/s", 1, 1}}},
    [UNIT_PER_SECOND] = {"a gain per second", 0, {{"1/s", 1, 1}, {"/s", 1, 1}, {"Hz", 1, 1}}},
    [UNIT_ANGLE] = {"an angle", 1, {{"rad", 1, 1}, {"deg", 180, M_PI}, {"turn", 0.5, M_PI}}},
    [UNIT_ANGULAR_SPEED] = {"an angular speed",
                            0,
                            {{"rad/s", 1, 1}, {"deg/s", 180, M_PI}, {"rpm", 30, M_PI}}},
    [UNIT_ANGULAR_ACCEL] = {"an angular acceleration",
                            0,
                            {{"rad/s^2", 1, 1}, {"deg/s^2", 180, M_PI}}},
    [UNIT_ANGULAR_JERK] = {"an angular jerk", 0, {{"rad/s^3", 1, 1}, {"deg/s^3", 180, M_PI}}},
    [UNIT_MASS] = {"a mass", 1, {{"kg", 1, 1}, {"g", 1e3, 1}}},
    [UNIT_INERTIA] = {"a moment of inertia", 0, {{"kg m^2", 1, 1}, {"g cm^2", 1e7, 1}}},
    [UNIT_FORCE] = {"a force", 0, {{"N", 1, 1}}},
    [UNIT_TORQUE] = {"a torque", 0, {{"N m", 1, 1}, {"N mm", 1e3, 1}, {"kg cm", 100, 9.80665}}},
    [UNIT_IMPULSE] = {"an angular impulse", 0, {{"N m s", 1, 1}}},
    [UNIT_STIFFNESS] = {"a stiffness", 0, {{"N m/rad", 1, 1}, {"N m/deg", M_PI, 180}}},
    [UNIT_DAMPING] = {"a damping", 0, {{"N m s/rad", 1, 1}}},
    [UNIT_DENSITY] = {"a density",
                      0,
                      {{"kg/m^3", 1, 1}, {"g/cm^3", 1, 1e3}, {"g/ml", 1, 1e3}, {"kg/l", 1, 1e3}}},
    [UNIT_VISCOSITY] = {"a viscosity", 1, {{"Pa s", 1, 1}, {"mPa s", 1e3, 1}, {"cP", 1e3, 1}}},
    [UNIT_VOLTAGE] = {"a voltage", 0, {{"V", 1, 1}, {"mV", 1e3, 1}}},
    [UNIT_CURRENT] = {"a current", 0, {{"A", 1, 1}, {"mA", 1e3, 1}}},
    [UNIT_TEMPERATURE] = {"a temperature", 0, {{"C", 1, 1}, {"deg C", 1, 1}}},
};

/* What people type or paste, and the plain form of each. */
static const char *const spellings[][2] = {
    {"milli", "m"},     {"centi", "c"},   {"micro", "u"},   {"nano", "n"},      {"metres", "m"},
    {"meters", "m"},    {"secs", "s"},    {"inches", "in"}, {"degrees", "deg"}, {"degree", "deg"},
    {"radians", "rad"}, {"seconds", "s"}, {"second", "s"},  {"sec", "s"},       {"turns", "turn"},
    {"\u00b0", "deg"},  {"\u00b5", "u"},  {"\u03bc", "u"},  {"\u00b2", "2"},    {"\u00b3", "3"},
    {"\u2212", "-"},    {"\u00a0", " "},  {"\u202f", " "},  {"\u00b7", " "},    {"*", " "},
    {"\xb0", "deg"},    {"\xb5", "u"}, /* as a spreadsheet on Windows saves these two */
};

/* In lower case and plain spelling. False if it is too long to be a quantity. */
static bool respell(const char *text, char plain[2 * QUANTITY_SIZE])
{
    size_t used = 0;
    while (*text && used < 2 * QUANTITY_SIZE - 8) {
        const int letter = tolower((unsigned char)*text);
        size_t i = isdigit(letter) || letter == '.' ? COUNT_OF(spellings) : 0;
        while (i < COUNT_OF(spellings) &&
               (letter != (unsigned char)spellings[i][0][0] ||
                strncasecmp(text, spellings[i][0], strlen(spellings[i][0])) != 0))
            i++;
        if (i == COUNT_OF(spellings)) {
            plain[used++] = (char)letter;
            text++;
            continue;
        }
        used = stpcpy(plain + used, spellings[i][1]) - plain;
        text += strlen(spellings[i][0]);
    }
    plain[used] = '\0';
    return !*text;
}

/* "N m", "Nm" and "n.m" are the same symbol, as are "m/s^2" and "m/s2". */
static bool same_symbol(const char *typed, const char *symbol)
{
    for (;; typed++, symbol++) {
        typed += strspn(typed, " \t.^");
        symbol += strspn(symbol, " ^");
        if (*typed != tolower((unsigned char)*symbol))
            return false;
        if (!*typed)
            return true;
    }
}

static double to_si(double number, const struct symbol *symbol)
{
    return number / symbol->per * symbol->si;
}

static bool refuse_symbol(const char *text, const char *typed, enum unit unit, struct error *error)
{
    if (typed[0] == ',' && isdigit((unsigned char)typed[1]))
        return FAIL(error, STATUS_BAD_INPUT,
                    "is \"%.60s\". Write one number, with a decimal point and no commas.", text);
    if (unit == UNIT_NONE)
        return FAIL(error, STATUS_BAD_INPUT, "is \"%.60s\", but takes a plain number.", text);
    return FAIL(error, STATUS_BAD_INPUT, "is \"%.60s\", but takes %s. Its units are: %s.", text,
                units[unit].noun, unit_list(unit).text);
}

bool unit_parse(const char *text, enum unit unit, double *value, struct error *error)
{
    char plain[2 * QUANTITY_SIZE];
    char *typed = plain;
    double number = respell(text, plain) ? strtod(plain, &typed) : 0;
    if (typed == plain)
        return FAIL(error, STATUS_BAD_INPUT, "is \"%.60s\", but must be a finite number.", text);
    typed += strspn(typed, " \t");
    const struct symbol *symbol = units[unit].symbols;
    while (*typed && symbol->text && (*typed == '.' || !same_symbol(typed, symbol->text)))
        symbol++;
    if (!symbol->text)
        return refuse_symbol(text, typed, unit, error);
    *value = to_si(number, symbol);
    if (!isfinite(*value))
        return FAIL(error, STATUS_BAD_INPUT, "is \"%.60s\", but must be a finite number.", text);
    if (unit == UNIT_ANGLE && !*typed && number != 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "is an angle, so it must name its unit. Write \"%s deg\" or \"%s rad\".", text,
                    text);
    return true;
}

/* Says whether the text reads back as `value`. */
static bool print_in(struct quantity_text *out, double value, const struct symbol *symbol,
                     int figures)
{
    snprintf(out->text, sizeof out->text, "%.*g%s%s", figures, value / symbol->si * symbol->per,
             *symbol->text ? " " : "", symbol->text);
    return to_si(strtod(out->text, NULL), symbol) == value;
}

static const struct symbol *handy_symbol(double value, enum unit unit)
{
    const struct symbol *handy = &units[unit].symbols[units[unit].handy];
    bool modest = fabs(value) < 0.1 && value != 0;
    return modest || unit == UNIT_ANGLE ? handy : units[unit].symbols;
}

struct quantity_text unit_exact(double value, enum unit unit, bool in_list)
{
    struct quantity_text out;
    const struct symbol *si = units[unit].symbols;
    if ((!in_list || unit == UNIT_ANGLE) && print_in(&out, value, handy_symbol(value, unit), 10))
        return out;
    if (print_in(&out, value, si, 15))
        return out;
    for (const struct symbol *symbol = si + 1; symbol->text; symbol++)
        if (print_in(&out, value, symbol, 10))
            return out;
    print_in(&out, value, si, 17);
    return out;
}

struct quantity_text unit_rounded(double value, enum unit unit)
{
    struct quantity_text out;
    print_in(&out, value, handy_symbol(value, unit), fabs(value) < 1e4 ? 4 : 10);
    return out;
}

const char *unit_noun(enum unit unit)
{
    return units[unit].noun;
}

const char *unit_symbol(enum unit unit)
{
    return units[unit].symbols[0].text;
}

struct quantity_text unit_list(enum unit unit)
{
    struct quantity_text list = {""};
    char *end = list.text;
    for (const struct symbol *symbol = units[unit].symbols; symbol->text; symbol++)
        end = stpcpy(stpcpy(end, *list.text ? ", " : ""), symbol->text);
    return list;
}

const char *unit_guess(const char *text, enum unit unit, double least, double most)
{
    char *end = NULL;
    double number = strtod(text, &end);
    for (const struct symbol *symbol = units[unit].symbols; !*end && symbol->text; symbol++)
        if (to_si(number, symbol) >= least && to_si(number, symbol) <= most)
            return symbol->text;
    return NULL;
}
