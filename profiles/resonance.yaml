# Finds the water's own frequency. The cup shakes by a quarter of a millimetre, and the wave
# peaks as the chirp passes 3.9 Hz. The move after it must wait for that wave to fade.
name: resonance
cup: {height: 100 mm}
start: [0.32, 0, 0.16]
steps:
  - chirp: {axis: x, amplitude: 0.25 mm, from: 3 Hz, to: 5 Hz, duration: 6 s}
  - move: {to: [0.32, 0.10, 0.16]}
