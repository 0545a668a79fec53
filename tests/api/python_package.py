"""The Python package against the command line, and against closed forms."""
import json
import pathlib
import pickle
import resource
import subprocess
import tempfile
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import spillrig

HOP = {"strategy": "tilt", "start": [0.3, -0.05, 0.16],
       "steps": [{"move": {"to": np.array([0.3, 0.05, 0.16]), "duration": "1.2 s"}}]}


def command(*words):
    return subprocess.run(["spillrig", *map(str, words)], capture_output=True, text=True)


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))


class Package(InFolder):
    def test_a_plan_is_the_command_lines(self):
        plan = spillrig.plan("across", rig="ideal", set={"strategy": "tilt", "limits.wave": 0.003})
        csv = self.folder / "plan.csv"
        shown = command("plan", "across", "--rig", "ideal", "--set", "strategy=tilt",
                        "--set", "limits.wave=3mm", "--json", "--csv", csv)
        self.assertEqual(plan.duration_s, json.loads(shown.stdout)["duration_s"])
        rows = np.loadtxt(csv, delimiter=",", skiprows=1)
        np.testing.assert_allclose(np.column_stack([plan.t, plan.q]), rows, atol=1e-9)

    def test_speeds_are_the_angles_derivative_in_any_order(self):
        plan = spillrig.plan(HOP, rig="ideal")
        times = np.random.default_rng(1).uniform(0.01, 1.19, 50)
        slope = (plan.at(times + 1e-5)[0] - plan.at(times - 1e-5)[0]) / 2e-5
        np.testing.assert_allclose(plan.at(times)[1], slope, atol=1e-6)
        np.testing.assert_allclose(plan.at([-1, 9])[1], 0, atol=1e-9)

    def test_a_trial_is_the_command_lines_and_survives_saving(self):
        trial = spillrig.sim("timed", seed=3)
        shown = json.loads(command("sim", "timed", "--seed", 3, "--json", "--trials",
                                   self.folder).stdout)
        self.assertEqual(trial.json, {**shown, "log": None})
        trial.save(self.folder / "own.ulg")
        for log in shown["log"], self.folder / "own.ulg":
            loaded = spillrig.load(log)
            self.assertEqual(loaded.peak_wave_mm, trial.peak_wave_mm)
            np.testing.assert_array_equal(loaded.signals["wave_mm"], trial.signals["wave_mm"])
        with self.assertRaisesRegex(spillrig.Error, "exists"):
            trial.save(shown["log"])

    def test_no_pointer_leaves_the_process(self):
        with self.assertRaisesRegex(TypeError, "cannot be copied or pickled"):
            pickle.dumps(spillrig.plan(HOP, rig="ideal"))

    def test_with_files_may_be_one_file(self):
        (self.folder / "level.yaml").write_text("strategy: level")
        trial = spillrig.sim(HOP, rig="ideal", with_files=str(self.folder / "level.yaml"))
        self.assertEqual(trial.strategy, "level")

    def test_a_format_1_log_loads(self):
        trial = spillrig.load("tests/log/format-1/passed.ulg")
        self.assertAlmostEqual(trial.signals["wave_mm"].max(), trial.peak_wave_mm, 4)

    def test_bad_input_raises_the_command_lines_message(self):
        with self.assertRaises(spillrig.Error) as caught:
            spillrig.plan("across", set={"cup.radius": 30})
        shown = command("plan", "across", "--set", "cup.radius=30")
        self.assertEqual((f"{caught.exception}\n", caught.exception.status),
                         (shown.stderr, shown.returncode))

    def test_threads_share_a_plan_and_trials_hold_no_descriptor(self):
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, limits[1]))
        plan = spillrig.plan(HOP)
        with ThreadPoolExecutor(4) as pool:
            trials = list(pool.map(plan.sim, range(40)))
        self.assertEqual(trials[7].json, plan.sim(7).json)
        self.assertNotEqual(trials[7].peak_wave_mm, trials[8].peak_wave_mm)

    def test_a_slow_tilt_raises_the_level_at_the_wall_by_the_radius_times_its_tangent(self):
        t = np.arange(0, 10, 0.01)
        tilt = 0.05 * np.sin(np.pi / 2 * np.minimum(t / 8, 1)) ** 4
        zero = np.zeros_like(t)
        poses = np.column_stack([t, zero, zero, zero, np.cos(tilt / 2), np.sin(tilt / 2), zero,
                                 zero])
        waves = spillrig.waves(poses, set={"cup.radius": "40 mm"})
        self.assertAlmostEqual(waves[-1] / (0.04 * np.tan(0.05)), 1, delta=0.02)
        with self.assertRaises(spillrig.Error):
            spillrig.waves(poses[::-1])

    def test_the_follower_arrives_and_ignores_a_nan(self):
        follower = spillrig.Follower(HOP, rig="ideal")
        self.assertIsNotNone(follower.step([0.32, 0.05, 0.18]).status)
        for _ in range(round(3 / follower.period)):
            state = follower.step()
        np.testing.assert_allclose(state.position, [0.32, 0.05, 0.18], atol=1e-3)
        self.assertIsNone(state.status)
        np.testing.assert_allclose(follower.step([np.nan, 0, 0]).q, state.q, atol=1e-4)

    def test_no_daemon_is_an_error(self):
        with self.assertRaisesRegex(spillrig.Error, "spillrigd"):
            spillrig.Client(self.folder / "socket")


@unittest.skipUnless(find_spec("gymnasium"), "Gymnasium is not installed")
class Environment(InFolder):
    def setUp(self):
        super().setUp()
        import gymnasium
        self.env = gymnasium.make("spillrig/Carry-v0", profile=HOP)

    def episode(self, policy, seed=None):
        _, info = self.env.reset(seed=seed)
        waves, over = [], False
        while not over:
            _, _, over, _, info = self.env.step(policy(info))
            waves.append(info["wave_mm"])
        return max(waves)

    def test_check_env(self):
        from gymnasium.utils.env_checker import check_env
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.filterwarnings("ignore", ".*symmetric and normalized")  # actions are in rad
            check_env(self.env.unwrapped)

    def test_each_reset_draws_an_arm_and_an_episode_is_a_trial(self):
        waves = [self.episode(lambda info: info["builtin_action"], seed) for seed in (4, None, 4)]
        self.assertEqual(waves[0], waves[2])
        self.assertNotEqual(waves[0], waves[1])
        self.env.unwrapped.trial("mine").save(self.folder / "mine.ulg")
        trial = spillrig.load(self.folder / "mine.ulg")
        self.assertEqual((trial.verdict, trial.controller, trial.seed), ("pass", "mine", 4))
        self.assertAlmostEqual(trial.peak_wave_mm, waves[0], 5)
        self.assertIn("Identical", command("replay", self.folder / "mine.ulg").stdout)

    def test_an_episode_that_a_spill_ends_is_saved_as_one(self):
        shake = (np.array([0.02 * np.sin(0.12 * tick), 0, 0, 0, 0]) for tick in range(10_000))
        wave = self.episode(lambda info: info["builtin_action"] + next(shake), seed=3)
        trial = self.env.unwrapped.trial()
        self.assertEqual((trial.verdict, trial.json.get("fault")), ("fail", None))
        self.assertAlmostEqual(trial.peak_wave_mm, wave, 5)

    def test_a_nan_ends_the_episode_in_a_fault(self):
        self.episode(lambda info: info["builtin_action"] * np.nan)
        trial = self.env.unwrapped.trial()
        self.assertEqual((trial.verdict, trial.fault), ("aborted", "controller"))


if __name__ == "__main__":
    unittest.main()
