# The base meets an obstacle. It gives way, and the other joints hold.
name: jam
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - jam: {target: shoulder_pan, at: 0.3 s}
expect:
  fault: jam
  within: 0.5 s
