# The standard sweep: one move of 360 mm. Compare the strategies with "spillrig plan across --all".
name: across
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14]}
