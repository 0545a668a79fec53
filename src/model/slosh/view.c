/* Lays out either model as flat lists of shapes and couplings, and gives its values. */
#include <stdlib.h>

#include "model/slosh/equations.h"
#include "model/slosh/tangent.h"

/* The steepness, rate of turn (rad/s) and its acceleration (rad/s^2) at which links are ranked. */
#define USUAL_STEEPNESS 0.08
#define USUAL_TURN 2.0
#define USUAL_LEVER 25.0

/* Weaker links change the derivative of a hard move by under a tenth, all together. */
#define WEAK_LINK 0.12

/* Shapes whose frequencies are closer than this, rad/s, keep step for much of a move. */
#define NEAR_FREQUENCY 6.0

enum { PART_RING, PART_X, PART_Y, PART_SADDLE, PART_TWIST, PART_THIRD_X, PART_THIRD_Y };

/* Round a circle all shapes of one order are alike. Along a box's wall no two are. */
static int round_part(struct shape_id shape)
{
    if (shape.symmetry == EVEN)
        return shape.index % 2 ? PART_SADDLE : PART_RING;
    if (shape.symmetry == ODD_BOTH)
        return PART_TWIST;
    return (shape.index < SLOSH_MODES ? PART_X : PART_THIRD_X) + (shape.symmetry == ODD_Y);
}

/* The sloshing modes come first, along x and then y. Gives the number of shapes. */
static int list_shapes(struct slosh_view *view)
{
    int count = 0, listed[SYMMETRIES] = {0};
    for (; count < FAST_SHAPES; count++) {
        view->shapes[count] = fast_shapes[count];
        listed[fast_shapes[count].symmetry]++;
    }
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = listed[symmetry]; s < view->model->tables->counts[view->accurate][symmetry];
             s++)
            view->shapes[count++] = (struct shape_id){symmetry, s};
    return count;
}

struct shape_link {
    int to, from;
    double strength;
    float terms[LINK_FACTORS][LINK_INPUTS];
};

static int source_of(struct shape_id shape)
{
    for (int i = 0; i < SOURCES; i++)
        if (sources[i].symmetry == shape.symmetry && sources[i].index == shape.index)
            return i;
    return -1;
}

/* The derivative of a symmetric form, of which only half the table is kept. */
static float by_either(const octet table[SOURCES][SOURCES], int a, int b, int to)
{
    return (a < b ? table[a][b][to] : table[b][a][to]) * (a == b ? 2.0F : 1.0F);
}

static void find_terms(const struct slosh_view *view, struct shape_link *link)
{
    const struct slosh_tables *tables = view->model->tables;
    const struct shape_id to = view->shapes[link->to], from = view->shapes[link->from];
    const enum symmetry product = to.symmetry ^ from.symmetry;
    if (product != EVEN) {
        const struct coupling *by = &OF_SHAPE(tables->couplings, from)[product - 1];
        link->terms[HEIGHT_TO_HEIGHT][0] = by->height_to_height[to.index];
        link->terms[HEIGHT_TO_FLOW][0] = by->height_to_flow[to.index];
        link->terms[FLOW_TO_FLOW][0] = by->flow_to_flow[to.index];
    }
    const int a = view->accurate ? source_of(from) : -1;
    for (int b = 0; a >= 0 && b < SOURCES; b++) {
        if (sources[b].symmetry != product)
            continue;
        const int input = 1 + sources[b].index;
        link->terms[HEIGHT_TO_HEIGHT][input] = tables->height_by_both[a][b][to.index];
        link->terms[FLOW_TO_HEIGHT][input] = tables->height_by_both[b][a][to.index];
        link->terms[HEIGHT_TO_FLOW][input] = by_either(tables->flow_by_heights, a, b, to.index);
        link->terms[FLOW_TO_FLOW][input] = by_either(tables->flow_by_flows, a, b, to.index);
    }
}

/* About the share of a change that the link passes on, weighed by how large that shape runs. */
static double strength_of(const struct slosh_view *view, const struct shape_link *link)
{
    const double(*stiffness)[SHAPES_EACH] = view->model->stiffness;
    const double lowest = lesser(stiffness[ODD_X][0], stiffness[ODD_Y][0]);
    const double to = sqrt(GRAVITY * OF_SHAPE(stiffness, view->shapes[link->to]));
    const double from = sqrt(GRAVITY * OF_SHAPE(stiffness, view->shapes[link->from]));
    const enum symmetry product =
        view->shapes[link->to].symmetry ^ view->shapes[link->from].symmetry;
    double rate = 0; /* 1/s, with each flow taken as the height that it swings up to */
    for (int i = 0; i < LINK_INPUTS; i++) {
        const double own = i ? stiffness[product][i - 1] : 0;
        const double height = own > 0 ? USUAL_STEEPNESS * lowest / square(own) : 0;
        const double flow = i ? height * sqrt(GRAVITY / greater(own, lowest)) : USUAL_TURN;
        const double lever = i ? GRAVITY * height : USUAL_LEVER;
        rate += flow * (fabsf(link->terms[HEIGHT_TO_HEIGHT][i]) +
                        fabsf(link->terms[FLOW_TO_FLOW][i]) * to / from) +
                height * fabsf(link->terms[FLOW_TO_HEIGHT][i]) * GRAVITY / from +
                lever * fabsf(link->terms[HEIGHT_TO_FLOW][i]) * to / GRAVITY;
    }
    return rate / (fabs(to - from) + NEAR_FREQUENCY) * sqrt(GRAVITY * lowest) / from;
}

static int by_strength(const void *a, const void *b)
{
    const struct shape_link *one = a, *other = b;
    return (one->strength < other->strength) - (one->strength > other->strength);
}

/* Gives the number of links that are worth their cost, and leaves them first in `links`. */
static int rank_links(const struct slosh_view *view, int shapes, struct shape_link *links)
{
    int count = 0;
    for (int i = 0; i < shapes * shapes; i++) {
        links[count] = (struct shape_link){.to = i / shapes, .from = i % shapes};
        find_terms(view, &links[count]);
        links[count].strength = strength_of(view, &links[count]);
        count += links[count].strength > WEAK_LINK;
    }
    qsort(links, count, sizeof *links, by_strength);
    return count < MAX_LINKS ? count : MAX_LINKS;
}

static void list_links(struct slosh_view *view, int shapes)
{
    struct shape_link links[MAX_SHAPES * MAX_SHAPES];
    const int count = rank_links(view, shapes, links);
    int slots[MAX_LINKS], slot = 0, listed = 0;
    for (enum symmetry product = 0; product < SYMMETRIES; product++) {
        for (int i = 0; i < count; i++) {
            if ((view->shapes[links[i].to].symmetry ^ view->shapes[links[i].from].symmetry) !=
                product)
                continue;
            for (int term = 0; term < LINK_TERMS; term++)
                view->link_terms[term][slot] =
                    links[i].terms[term / LINK_INPUTS][term % LINK_INPUTS];
            slots[i] = slot++;
        }
        view->first_slot[product + 1] = slot = round_up(slot, OCTET);
    }
    for (int to = 0; to < shapes; to++) {
        for (int i = 0; i < count; i++)
            if (links[i].to == to) {
                view->links[listed].from = (unsigned char)links[i].from;
                view->links[listed++].slot = (unsigned char)slots[i];
            }
        view->first_link[to + 1] = listed;
    }
}

void slosh_view_init(struct slosh_view *view, const struct slosh_model *model, bool accurate)
{
    *view = (struct slosh_view){.model = model, .accurate = accurate};
    const int shapes = list_shapes(view);
    view->coordinate_count = 2 * shapes;
    /* Downwards, so that a part's weights are those of its lowest mode. */
    for (int n = shapes - 1; n >= 0; n--) {
        const struct shape_id shape = view->shapes[n];
        const int part = model->box ? n : round_part(shape);
        view->part_of[n] = view->part_of[shapes + n] = (unsigned char)part;
        view->part_count = part < view->part_count ? view->part_count : part + 1;
        for (int place = 0; place < SLOSH_PLACES; place++)
            view->weights[place][part] = wall_weight(model->tables, shape, place);
    }
    list_links(view, shapes);
}

void slosh_view_step(const struct slosh_view *view, const struct slosh_stepper *stepper,
                     struct slosh_state *state, const struct slosh_drive *drive, double *parts)
{
    const struct forcing forcing = forcing_of(drive, view->model->at);
    struct shape_lanes middle;
    slosh_advance(view->model, view->accurate, stepper, state, &forcing, &middle);
    for (int part = 0; part < view->part_count; part++)
        parts[part] = 0;
    for (int n = 0; n < view->coordinate_count / 2; n++)
        parts[view->part_of[n]] += OF_SHAPE(middle.height, view->shapes[n]);
    for (int axis = 0; axis < 2; axis++)
        parts[view->part_of[axis * SLOSH_MODES]] += view->model->rest[axis] * forcing.slope[axis];
}

double slosh_view_level(const struct slosh_view *view, double wave)
{
    return view->accurate ? wave * (1 + view->model->flare * wave)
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
        for (int time = 0; time < count; time++) {
            weights[n * count + time] = (float)by_height;
            weights[(shapes + n) * count + time] = (float)by_flow;
            double next = keep * by_height + OF_SHAPE(stepper.height_to_flow, shape) * by_flow;
            by_flow = keep * by_flow + OF_SHAPE(stepper.flow_to_height, shape) * by_height;
            by_height = next;
        }
    }
}
