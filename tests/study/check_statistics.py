"""Holds a study's JSON to what scipy makes of its trials, given as CSV."""
import csv
import json
import sys

import numpy as np
from scipy import stats

test, summary, table = sys.argv[1:]
figures = json.load(open(summary))["figures"]
rows = list(csv.DictReader(open(table)))
gains = list(dict.fromkeys(row["pid.kp"] for row in rows))
findings = set()

for name in "peak_wave_mm", "max_tilt_deg", "rms_tilt_error_deg":
    ours = figures[name]
    groups = [np.array([float(row[name]) for row in rows if row["pid.kp"] == gain])
              for gain in gains]
    base = groups[0]
    for i, group in enumerate(groups):
        interval = stats.ttest_1samp(group, 0).confidence_interval()
        np.testing.assert_allclose(ours["interval"][i], interval, 1e-6)
        np.testing.assert_allclose(ours["worst"][i], group.max())
        if i == 0:
            continue
        assert ours["paired"][i] == (test == "paired")
        if test == "paired":
            result = stats.ttest_rel(group, base)
            np.testing.assert_allclose(ours["difference_interval"][i],
                                       result.confidence_interval(), 1e-6, 1e-9)
        else:
            # Moved by either end of its interval, the difference is just significant.
            result = stats.ttest_ind(group, base, equal_var=False)
            for end in ours["difference_interval"][i]:
                moved = stats.ttest_ind(group - end, base, equal_var=False)
                np.testing.assert_allclose(moved.pvalue, 0.05, 1e-5)
        finding = "higher" if result.statistic > 0 else "lower"
        assert ours["finding"][i] == (finding if result.pvalue < 0.05 else "within noise")
        findings.add(ours["finding"][i])
print(test, sorted(findings))
