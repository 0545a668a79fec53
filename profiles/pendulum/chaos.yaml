# Dropped from high up, a double pendulum is chaotic: a twin that starts a thousandth of a degree
# away is on another path within seconds.
model: double
links:
  - {mass: 1, length: 1, angle: 120 deg}
  - {mass: 1, length: 1, angle: 170 deg}
twin: 0.001 deg
duration: 20
