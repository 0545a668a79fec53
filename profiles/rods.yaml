# A study: does the pendulum's rod length matter? The same gains carry the cup on three rods.
#   spillrig sweep rods --vary pendulum.ratio=3,6,9 --report rods.html
name: rods
strategy: pendulum
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2 s}
expect:
  spill_risk: {max: 0.5}
