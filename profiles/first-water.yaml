# A first trial on a real arm: slow, short, and with 50 ml of water in a cup 60 mm across.
# Run it dry first, with "spillrig run first-water --speed 25%".
name: first-water
cup: {radius: 30 mm, fill: 17.7 mm, height: 80 mm} # fill = volume / (pi radius^2)
strategy: pendulum
start: [0.32, 0, 0.16]
steps:
  - move: {to: [0.32, 0.08, 0.16], duration: 3 s}
  - dwell: 1 s
  - move: {to: [0.32, -0.08, 0.16], duration: 4 s}
  - dwell: 1 s
  - move: {to: [0.32, 0, 0.16], duration: 3 s}
expect:
  spill_risk: {max: 0.25}
