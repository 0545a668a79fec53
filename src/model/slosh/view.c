/* Lays out either model as flat lists of shapes and couplings, and gives its values. */
#include "model/slosh/accurate_tables.h"
#include "model/slosh/tangent.h"

/* A coupling that passes on less than this share of a shape, per radian of turn, is left out. */
#define WEAK_COUPLING 0.05

enum { PART_THIRD_X = SLOSH_WALL_PARTS, PART_THIRD_Y };

/* Round a circle all shapes of one order are alike. Along a box's wall no two are. */
static int round_part(struct shape_id shape)
{
    if (shape.symmetry == EVEN)
        return shape.index % 2 ? PART_SADDLE : PART_RING;
    if (shape.symmetry == ODD_BOTH)
        return PART_TWIST;
    return (shape.index < SLOSH_MODES ? PART_X : PART_THIRD_X) + (shape.symmetry == ODD_Y);
}

/* The fast model's shapes come first, in its order. Gives their number. */
static int list_shapes(struct slosh_view *view)
{
    bool listed[SYMMETRIES][SHAPES_EACH] = {0};
    int count = 0;
    for (; count < FAST_SHAPES; count++) {
        view->shapes[count] = fast_shapes[count].shape;
        OF_FAST(listed, count) = true;
    }
    for (int symmetry = 0; symmetry < SYMMETRIES && view->accurate; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            if (!listed[symmetry][s] && view->model->tables.basis.stiffness[symmetry][s] > 0)
                view->shapes[count++] = (struct shape_id){symmetry, s};
    return count;
}

static struct slosh_coupling coupling_of(const struct slosh_view *view, enum turn turn, int to,
                                         int from)
{
    if ((view->shapes[to].symmetry ^ view->shapes[from].symmetry) != turn + 1)
        return (struct slosh_coupling){0};
    if (view->accurate) {
        const struct coupling_lanes *by =
            &OF_SHAPE(view->accurate->couplings, view->shapes[from])[turn];
        const int s = view->shapes[to].index;
        return (struct slosh_coupling){by->height_to_height[s], by->flow_to_flow[s],
                                       by->height_to_flow[s]};
    }
    for (int i = 0; i < FAST_COUPLINGS; i++)
        if (fast_pairs[i].to == to && fast_pairs[i].from == from)
            return view->model->tables.couplings[i];
    return (struct slosh_coupling){0};
}

static void list_links(struct slosh_view *view, int shapes)
{
    int count = 0;
    for (int to = 0; to < shapes; to++)
        for (int turn = 0; turn < TURNS; turn++) {
            view->first_link[to * TURNS + turn] = count;
            for (int from = 0; from < shapes; from++) {
                struct slosh_coupling by = coupling_of(view, turn, to, from);
                double strength = fabsf(by.height_to_height) + fabsf(by.flow_to_flow) +
                                  fabsf(by.height_to_flow) / view->model->radius;
                if (strength < WEAK_COUPLING)
                    continue;
                view->link_from[count] = from;
                view->links[count++] = by;
            }
        }
    view->first_link[shapes * TURNS] = count;
}

void slosh_view_init(struct slosh_view *view, const struct payload *payload, int liquid,
                     bool is_accurate)
{
    const struct accurate_liquid *accurate =
        is_accurate ? &payload->accurate->liquids[liquid] : NULL;
    const struct slosh_model *model = &payload->liquids[liquid];
    *view = (struct slosh_view){.model = model, .accurate = accurate};
    const int shapes = list_shapes(view);
    view->coordinate_count = 2 * shapes;
    /* Downwards, so that a part's weights are those of its lowest mode. */
    for (int n = shapes - 1; n >= 0; n--) {
        const struct shape_id shape = view->shapes[n];
        const int part = accurate && model->tables.basis.box ? n : round_part(shape);
        view->part_of[n] = view->part_of[shapes + n] = (unsigned char)part;
        view->part_count = part < view->part_count ? view->part_count : part + 1;
        for (int i = 0; i < PUSHES; i++)
            view->push[n][i] = accurate ? accurate->push[shape.symmetry][i][shape.index]
                                        : model->tables.push[n][i];
        const float *wall =
            accurate ? (const float *)OF_SHAPE(accurate->wall, shape) : model->tables.wall[part];
        for (int place = 0; place < SLOSH_PLACES; place++)
            view->weights[place][part] =
                mirror_sign(shape.symmetry, place / QUARTER_PLACES) * wall[place % QUARTER_PLACES];
    }
    list_links(view, shapes);
}

void slosh_view_step(const struct slosh_view *view, const struct slosh_stepper *stepper,
                     struct slosh_state *state, const struct slosh_drive *drive, double *parts)
{
    if (!view->accurate) {
        *(struct slosh_wall *)parts = slosh_step(view->model, stepper, state, drive);
        return;
    }
    const struct forcing forcing = forcing_of(drive, view->model->at);
    struct shape_lanes middle;
    accurate_advance(view->accurate, stepper, state, &forcing, &middle);
    for (int part = 0; part < view->part_count; part++)
        parts[part] = 0;
    for (int n = 0; n < view->coordinate_count / 2; n++)
        parts[view->part_of[n]] += OF_SHAPE(middle.height, view->shapes[n]);
    for (int axis = 0; axis < 2; axis++)
        parts[view->part_of[axis * SLOSH_MODES]] +=
            view->model->tables.rest[axis] * forcing.slope[axis];
}

double slosh_view_level(const struct slosh_view *view, double wave)
{
    return view->accurate ? wave * (1 + view->accurate->flare * wave)
                          : slosh_level_of_wave(view->model, wave);
}

void slosh_coordinates(const struct slosh_view *view, const struct slosh_state *state,
                       double *coordinates)
{
    for (int n = 0, shapes = view->coordinate_count / 2; n < shapes; n++) {
        coordinates[n] = OF_SHAPE(state->height, view->shapes[n]);
        coordinates[shapes + n] = OF_SHAPE(state->flow, view->shapes[n]);
    }
}

void slosh_ringing(const struct slosh_view *view, double dt, double frequency_scale, int count,
                   float *weights)
{
    struct slosh_stepper stepper;
    slosh_stepper_init(&stepper, view->model, 2 * dt, frequency_scale);
    for (int n = 0, shapes = view->coordinate_count / 2; n < shapes; n++) {
        const struct shape_id shape = view->shapes[n];
        const double keep = OF_SHAPE(stepper.keep, shape);
        double by_height = 1, by_flow = 0;
        for (float *row = weights; row < weights + count * 2 * shapes; row += 2 * shapes) {
            row[n] = (float)by_height;
            row[shapes + n] = (float)by_flow;
            double next = keep * by_height + OF_SHAPE(stepper.height_to_flow, shape) * by_flow;
            by_flow = keep * by_flow + OF_SHAPE(stepper.flow_to_height, shape) * by_height;
            by_height = next;
        }
    }
}
