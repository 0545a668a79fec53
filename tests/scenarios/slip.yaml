# The cup turns far in the jaws.
name: slip
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - slip: {at: 0.9 s, turn: [12 deg, 0, 0]}
expect:
  fault: disagreement
  within: 0.2 s
