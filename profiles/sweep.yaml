# Across the table and back to the middle. Start here: copy this file and change it.
name: sweep
cup: {radius: 30 mm, fill: 60 mm, height: 80 mm} # these are the defaults; the liquid is water
strategy: tilt # pendulum (the default) | level | shaped | tilt | optimal
limits: {wave: 2 mm} # also residual, corridor, heave, spread and spill_risk
start: [0.30, -0.18, 0.14] # centre of the still surface, in the arm's base frame
steps:
  - move: {to: [0.30, 0.18, 0.14]} # as fast as the limits allow
  - dwell: 0.5 s
  - move: {to: [0.30, 0, 0.20], duration: 1.5 s} # as told: the wave may pass its limit
expect:
  spill_risk: {max: 0.5}
