# Markers for a dog's gait: synthrender render sydog -o out/markers --set landmarks=examples/gait_markers.yaml
points:
  left_shoulder: left_shoulder      # a joint
  left_hip: left_hip
  left_stifle: left_stifle
  left_flank: 1377                  # a number from the drawing
  sternum: 3814
  heart: [0.05, 0, 0.4]             # x, y, z in metres; this one is inside
edges:
  - [nose, sternum, left_shoulder, left_flank, left_hip, left_stifle]
mirror: true                        # adds right_shoulder and the rest, with their edges
built_in: [nose]
