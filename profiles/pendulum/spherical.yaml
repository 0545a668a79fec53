# A free spherical pendulum traces a rosette, and keeps its energy and its angular momentum.
model: spherical
links:
  - {mass: 0.2, length: 0.5, angle: 40 deg, side_rate: 60 deg/s}
duration: 20
