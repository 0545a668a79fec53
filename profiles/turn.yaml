# A study: what does the PID do? The cup is held level through a sharp turn, with the PID off and
# on. As the arm reaches out it sags. The other corrections are off, so joints 4 and 5 must answer.
#   spillrig sweep turn --vary pid.limit=0deg,15deg --report turn.html
name: turn
strategy: level
control: {feedforward: false, sag_gain: 0, give: 0.8}
start: [0.26, -0.14, 0.14]
steps:
  - via: {points: [[0.38, 0, 0.14], [0.26, 0.14, 0.14]], duration: 4 s}
