# The standard sweep in a given time, so that strategies differ only in the wave that they raise.
name: timed
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 1.8 s}
