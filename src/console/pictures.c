/* The panels that are drawn in dots. */
#include "base/files.h"
#include "console/console.h"
#include "model/payload.h"

/* The least of 1, 2, 5, 10, 20 and so on that holds the value. */
static double round_scale(double value)
{
    double decade = pow(10, floor(log10(greater(value, 1))));
    return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : value <= 5 * decade ? 5 : 10);
}

static double trace_peak(const struct feed *feed, enum trace trace)
{
    double peak = 0;
    for (int i = 0; i < HISTORY; i++)
        peak = greater(feed->traces[trace][i], peak);
    return peak;
}

static double tilt_scale(const struct feed *feed)
{
    return round_scale(greater(trace_peak(feed, TRACE_TILT), trace_peak(feed, TRACE_REFERENCE)));
}

/* Seen from above and behind the base: forward is up, and the arm's left is left. */
void meter_level(const struct feed *feed, struct area area)
{
    const double scale = greater(tilt_scale(feed), 5);
    AUTO_FREE char *title = file_format("Level %g deg", scale);
    struct canvas canvas;
    canvas_init(&canvas, paint_box(area, title));
    double x = canvas.width / 2, y = canvas.height / 2, radius = lesser(x, y) - 0.6;
    canvas_circle(&canvas, x, y, radius, INK_FAINT);
    for (int i = -(int)radius / 3; i <= (int)radius / 3; i++) {
        canvas_dot(&canvas, x + 3 * i, y, INK_FAINT);
        canvas_dot(&canvas, x, y + 3 * i, INK_FAINT);
    }
    double per_degree = radius / scale;
    canvas_circle(&canvas, x - per_degree * json_number_at(feed->status, "reference_lean_deg.1"),
                  y + per_degree * json_number_at(feed->status, "reference_lean_deg.0"), 4,
                  INK_ACCENT);
    for (int ring = 0; ring <= 2; ring++)
        canvas_circle(&canvas, x - per_degree * json_number_at(feed->status, "lean_deg.1"),
                      y + per_degree * json_number_at(feed->status, "lean_deg.0"), 0.8 * ring,
                      INK_GOOD);
    canvas_show(&canvas);
}

struct cup_view {
    struct canvas canvas;
    double scale;     /* dots a metre */
    double lean;      /* to the right, rad */
    double middle[2]; /* the point that it is turned about, m */
};

/* Between two points: to the right of the first vessel's axis, and up from the floor, m. */
static void cup_line(struct cup_view *view, double x0, double y0, double x1, double y1,
                     enum ink ink)
{
    double c = view->scale * cos(view->lean), s = view->scale * sin(view->lean);
    double x = view->canvas.width / 2 - c * view->middle[0] - s * view->middle[1];
    double y = view->canvas.height / 2 - c * view->middle[1] + s * view->middle[0];
    canvas_line(&view->canvas, x + c * x0 + s * y0, y + c * y0 - s * x0, x + c * x1 + s * y1,
                y + c * y1 - s * x1, ink);
}

/* Its outline from behind. A box looks like a cylinder there. */
static struct vessel outline_of(const json_t *json)
{
    struct vessel vessel =
        vessel_cylinder(json_number_in(json, "width_m") / 2, json_number_in(json, "fill_m"),
                        json_number_in(json, "height_m"));
    for (size_t i = 0; i < MAX_WALL_POINTS && json_item_in(json, "wall", i); i++) {
        const json_t *point = json_item_in(json, "wall", i);
        vessel.wall[i] =
            (struct wall_point){json_number_at(point, "0"), json_number_at(point, "1")};
        vessel.wall_count = i + 1;
    }
    vessel.at[0] = -json_number_at(json, "at.1");
    return vessel;
}

/* The liquid is drawn in level lines, each as far as the surface reaches above it. */
static void draw_vessel(struct cup_view *view, const struct vessel *vessel, double rise,
                        enum ink wall)
{
    const double x = vessel->at[0], dot = 0.5 / view->scale,
                 reach = vessel_radius(vessel, vessel->fill);
    for (int i = 0; i * dot < lesser(vessel->fill + fabs(rise), vessel->height); i++) {
        const double y = i * dot, radius = vessel_radius(vessel, y),
                     above = (y - vessel->fill) / rise;
        const double shore =
            fabs(above) < 1 ? reach * asin(above) / M_PI_2 : copysign(radius, above);
        cup_line(view, x + clamp(shore, -radius, radius), y, x + copysign(radius, rise), y,
                 INK_WATER);
    }
    for (const struct wall_point *at = vessel->wall + 1; at < vessel->wall + vessel->wall_count;
         at++)
        for (int side = -1; side <= 1; side += 2)
            cup_line(view, x + side * at[-1].radius, at[-1].height, x + side * at->radius,
                     at->height, wall);
    cup_line(view, x - vessel->wall->radius, 0, x + vessel->wall->radius, 0, wall);
}

/* From behind the base, so that a sideways sweep shows. Only the first vessel's slope is known. */
void meter_cup(const struct feed *feed, struct area area)
{
    struct area inside = paint_box(area, "Cup");
    if (!json_flag(feed->status, "loaded")) {
        paint_text(inside, inside.rows / 2, 1, INK_FAINT, "none held");
        return;
    }
    struct vessel vessels[MAX_VESSELS];
    double left = 0, right = 0, height = 0;
    size_t count = 0;
    for (; count < MAX_VESSELS && json_item_in(feed->status, "vessels", count); count++) {
        const struct vessel *vessel = &vessels[count];
        vessels[count] = outline_of(json_item_in(feed->status, "vessels", count));
        for (size_t i = 0; i < vessel->wall_count; i++) {
            left = lesser(left, vessel->at[0] - vessel->wall[i].radius);
            right = greater(right, vessel->at[0] + vessel->wall[i].radius);
        }
        height = greater(height, vessel->height);
    }
    struct cup_view view = {.lean = -DEGREE * json_number_at(feed->status, "lean_deg.1"),
                            .middle = {(left + right) / 2, height / 2}};
    canvas_init(&view.canvas, inside);
    view.scale = lesser(view.canvas.width, view.canvas.height) / hypot(right - left, height);
    const double rise = -1e-3 * json_number_at(feed->status, "slope_mm.1");
    const enum ink wall = json_number_in(feed->status, "spill_risk") >= 1 ? INK_BAD : INK_PLAIN;
    for (size_t i = 0; i < count; i++)
        draw_vessel(&view, &vessels[i], i == 0 && isfinite(rise) ? rise : 0, wall);
    canvas_show(&view.canvas);
}

struct strip {
    enum trace trace;
    enum ink ink;
    const char *label;
};

static void strip_chart(const struct feed *feed, struct area area, const char *title, double scale,
                        const struct strip *strips, int count)
{
    struct area inside = paint_box(area, title);
    struct area axis = area_take_left(&inside, 4);
    paint_text(axis, 0, -2, INK_FAINT, "%g", scale);
    paint_text(axis, axis.rows - 1, -2, INK_FAINT, "0");
    struct canvas canvas;
    canvas_init(&canvas, inside);
    double across = (canvas.width - 1) / (HISTORY - 1), up = (canvas.height - 1) / scale;
    int legend = 17;
    for (const struct strip *strip = strips; strip < strips + count; strip++) {
        const double *values = feed->traces[strip->trace];
        for (int i = 1; i < HISTORY; i++)
            canvas_line(&canvas, (i - 1) * across, values[i - 1] * up + 0.5, i * across,
                        values[i] * up + 0.5, strip->ink);
        if (strip->label)
            legend = paint_text((struct area){area.top, area.left, area.rows > 1, area.columns - 1},
                                0, legend, strip->ink, " %s ", strip->label);
    }
    canvas_show(&canvas);
}

void meter_wave_chart(const struct feed *feed, struct area area)
{
    static const struct strip wave = {TRACE_WAVE, INK_WATER, NULL};
    strip_chart(feed, area, "Wave mm, 10 s", round_scale(trace_peak(feed, TRACE_WAVE)), &wave, 1);
}

void meter_tilt_chart(const struct feed *feed, struct area area)
{
    static const struct strip strips[] = {{TRACE_REFERENCE, INK_ACCENT, "ref"},
                                          {TRACE_ERROR, INK_WARNING, "error"},
                                          {TRACE_TILT, INK_GOOD, "cup"}};
    strip_chart(feed, area, "Tilt deg, 10 s", tilt_scale(feed), strips, COUNT_OF(strips));
}
