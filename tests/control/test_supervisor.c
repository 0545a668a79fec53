#include "control/fault.h"
#include "control/supervisor.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

#define EACH_PAIR(state, event)                                                                    \
    for (enum rig_state state = 0; (int)(state) < RIG_STATES; (state)++)                           \
        for (enum rig_event event = 0; (event) < RIG_EVENTS; (event)++)

static bool is_latched(enum rig_state state)
{
    return state == STATE_FAULT || state == STATE_FAULT_STOPPING;
}

/* The whole table again, written by event instead of by state. A dash is a refusal. */
static void every_pair_leads_where_it_should(void **unused)
{
    (void)unused;
    static const char letters[] = "DEHRJSfFT";
    static const char *const expected[RIG_EVENTS] = {
        [EVENT_ENABLE] = "EEH------",  [EVENT_ENGAGED] = "-H-------",
        [EVENT_DISABLE] = "DDD----F-", [EVENT_RUN] = "--R------",
        [EVENT_JOG] = "--J-J----",     [EVENT_STOP] = "DEHSSSfFS",
        [EVENT_HALT] = "DEHHHHFFH",    [EVENT_ARRIVED] = "---HHHF-H",
        [EVENT_FAULT] = "FFFffffFf",   [EVENT_LOST] = "FFFFFFFFF",
        [EVENT_RESET] = "DEH----E-",   [EVENT_GRIP] = "--H------",
        [EVENT_RELEASE] = "D-H----F-", [EVENT_RESET_LIMP] = "DEH----D-",
        [EVENT_TARGET] = "--T-----T"};
    EACH_PAIR(state, event)
    {
        struct transition got = supervisor_next(state, event);
        assert_int_equal(got.allowed ? letters[got.next] : '-', expected[event][state]);
        assert_true(got.allowed || got.next == state);
    }
}

static void only_reset_clears_a_fault(void **unused)
{
    (void)unused;
    EACH_PAIR(state, event)
    {
        enum rig_state next = supervisor_next(state, event).next;
        if (is_latched(state) && !is_latched(next))
            assert_true((event == EVENT_RESET || event == EVENT_RESET_LIMP) &&
                        state == STATE_FAULT);
        if (event == EVENT_FAULT || event == EVENT_LOST)
            assert_true(is_latched(next));
    }
}

static void nothing_moves_unasked_and_a_stop_is_never_refused(void **unused)
{
    (void)unused;
    EACH_PAIR(state, event)
    {
        struct transition got = supervisor_next(state, event);
        if (!rig_state_moves(state) && rig_state_moves(got.next))
            assert_true(state == STATE_HOLDING &&
                        (event == EVENT_RUN || event == EVENT_JOG || event == EVENT_TARGET));
        if (event == EVENT_STOP || event == EVENT_HALT)
            assert_true(got.allowed && got.next != STATE_RUNNING && got.next != STATE_JOGGING &&
                        got.next != STATE_FOLLOWING);
        if (rig_state_moves(state))
            assert_int_not_equal(got.next, STATE_DISABLED);
    }
}

static void every_fault_has_its_own_name_and_a_remedy(void **unused)
{
    (void)unused;
    struct rig rig = {0};
    char text[512];
    snprintf(rig.robot.links[2].name, NAME_SIZE, "elbow_flex");
    for (enum fault_cause cause = FAULT_LOG; cause < FAULT_CAUSES; cause++) {
        for (enum fault_cause other = FAULT_NONE; other < cause; other++)
            assert_string_not_equal(fault_name(cause), fault_name(other));
        fault_describe(&(struct fault){cause, -1, 12.5, 0.1}, &rig, 10, text, sizeof text);
        assert_contains(text, " at 2.50 s; ");
        assert_contains(text, ", then run \"spillrig reset\".");
    }
    fault_describe(&(struct fault){FAULT_JOINT_SILENT, 2, 2.41, 0}, &rig, 0, text, sizeof text);
    assert_string_equal(text, "elbow_flex (joint 3) stopped answering at 2.41 s; the other joints "
                              "are holding. Check its cable, then run \"spillrig reset\".");
    assert_null(fault_name(FAULT_CAUSES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_leads_where_it_should),
        cmocka_unit_test(only_reset_clears_a_fault),
        cmocka_unit_test(nothing_moves_unasked_and_a_stop_is_never_refused),
        cmocka_unit_test(every_fault_has_its_own_name_and_a_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
