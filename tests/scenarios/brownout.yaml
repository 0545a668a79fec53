# The supply sags, but not far enough to restart the servos.
name: brownout
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - brownout: {at: 0.9 s, drop: 45 %}
expect:
  fault: voltage
  within: 0.15 s
