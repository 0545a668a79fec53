# A study: what does the PID do? The cup is held level through a turn, with the PID off and on.
# The simulated arm holds 150 g that its model does not know of, so it sags as it reaches out.
# The joints' own integrators are off, so joints 4 and 5 must answer.
#   spillrig sweep turn --vary pid.limit=0deg,15deg --trials 4 --report turn.html
name: turn
strategy: level
control: {sag_gain: 0}
pid: {kp: 0.5, ki: 3}
sim: {centre: {extra_mass: 150 g}}
start: [0.26, -0.14, 0.14]
steps:
  - via: {points: [[0.36, -0.1, 0.14], [0.38, 0.1, 0.14]], duration: 5 s}
