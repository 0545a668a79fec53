# The standard sweep, over a box that stands 50 mm higher than the cup's bottom.
name: over
obstacles:
  - box: {centre: [0.30, 0, 0.065], size: [0.10, 0.06, 0.13]}
places: {left: [0.30, 0.18, 0.14], right: [0.30, -0.18, 0.14]}
start: right
steps:
  - go: {to: left}
