# From 3 degrees the linear model is all but exact.
model: simple
links:
  - {mass: 0.25, length: 0.5, angle: 3 deg}
duration: 2
sample: 0.1
