# Two point masses in a regular swing. The energy stays at -46.2500862 J.
model: double
gravity: 9.8
links:
  - {mass: 1, length: 1, angle: 30 deg}
  - {mass: 2, length: 1.5, angle: 45 deg, rate: 0 deg/s}
duration: 10
sample: 0.1
