# Picks the cup up, carries it over a box and sets it down. The arm begins with an empty hand.
name: fetch
strategy: optimal
workspace: {table: 0}
obstacles:
  - box: {centre: [0.33, 0, 0.06], size: [0.10, 0.06, 0.12]}
places: {tap: [0.32, -0.15, 0.06], desk: [0.32, 0.15, 0.06]}
holding: false
start: [0.26, -0.17, 0.16]
steps:
  - pick: {at: tap}
  - go: {to: [0.28, 0, 0.2]}
  - place: {at: desk}
