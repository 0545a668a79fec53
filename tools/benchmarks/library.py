"""Times a plan and a trial through Python, as library.c does, and the Gymnasium environment."""
import time
from collections.abc import Callable
from importlib.util import find_spec
from timeit import repeat

import spillrig

STEPS = 100_000


def best_ms(call: Callable[[], object]) -> float:
    return 1e3 * min(repeat(call, number=1, repeat=30))


def steps_a_second(random: bool) -> float:
    """With the resets, which random actions bring on after a few ticks."""
    import gymnasium
    env = gymnasium.make("spillrig/Carry-v0")
    actions = [env.action_space.sample() for _ in range(1000)]
    info, began = env.reset(seed=1)[1], time.perf_counter()
    for step in range(STEPS):
        *_, over, _, info = env.step(actions[step % 1000] if random else info["builtin_action"])
        if over:
            info = env.reset()[1]
    return STEPS / (time.perf_counter() - began)


plan = best_ms(lambda: spillrig.plan("across", rig="ideal", set={"strategy": "optimal"}))
print(f"Python: plan {plan:.2f} ms, trial {best_ms(lambda: spillrig.sim('timed')):.2f} ms")
if find_spec("gymnasium"):
    print(f"Gymnasium: {steps_a_second(False):.0f} steps a second, "
          f"{steps_a_second(True):.0f} with random actions")
