# From 85 degrees the true period is 16 % longer than the linear model's, and the two soon part.
model: simple
links:
  - {mass: 0.25, length: 0.5, angle: 85 deg}
duration: 10
