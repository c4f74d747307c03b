# Frozen: a file as users wrote it for format 1, with every key. Every release must open it. Do not edit.
format_version: 1
ceiling_m: 2.6
start: {position_m: [1, 1], yaw_deg: 90}
rooms:
  - name: salle à manger
    corners_m: [[0, 0], [0, 4], [2, 4], [2, 3], [4, 3], [4, 0]]
    floor: tiles
    floor_color: "#808890"
    wall_color: ivory
  - name: 101
    corners_m: [[4, 0], [7, 0], [7, 3], [4, 3]]
  - name: locked store
    corners_m: [[7, 0], [9, 0], [9, 3], [7, 3]]
doors:
  - {position_m: [4, 2.2], width_m: 1.0, height_m: 2.1}
things:
  - {name: crate, size_m: [1.0, 0.6, 0.5], color: red, position_m: [3, 1], yaw_deg: 90}
  - {name: table, label: dining table, model: Scopia#table4, position_m: [5.8, 0.8]}
  - {name: shelf, size_m: [0.8, 0.3, 0.02], position_m: [1, 3.8], elevation_m: 1.5}
  - {label: book, size_m: [0.2, 0.15, 0.04], position_m: [3, 1.2], rests_on: crate}
  - label: banana
    model: Scopia#bowlWithFruits
    parts: [banana]
    upright_deg: [0, 0, 90]
    size_m: [0.1, 0.2, 0.05]
    position_m: [5.8, 0.8]
    rests_on: table
