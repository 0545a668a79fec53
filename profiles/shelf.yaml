# From the table to a shelf and back, three times. Each move is planned from the wave that the
# one before it left.
name: shelf
strategy: tilt
start: [0.32, -0.15, 0.09]
steps:
  - repeat:
      times: 3
      steps:
        - move: {to: [0.30, 0.15, 0.26]}
        - dwell: 1 s
        - move: {to: [0.32, -0.15, 0.09]}
        - dwell: 1 s
