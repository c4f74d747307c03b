# The demo apartment: five rooms, 75 square metres. docs/simulator.md describes the format.
#
#   +-----------+------+-----------+
#   |  bedroom  | bath |   study   |      y
#   +------- ---+-   --+- ---------+      ^
#   |   living room    :  kitchen  |      |
#   +------------------+-----------+      +--> x
format_version: 1

start: {position_m: [2.9, 5.3], yaw_deg: 160}

rooms:
  - name: living room
    corners_m: [[0, 0], [6, 0], [6, 4.2], [0, 4.2]]
    floor: carpet
    floor_color: "#9c9890"
  - name: kitchen
    corners_m: [[6, 0], [10, 0], [10, 4.2], [6, 4.2]]
    floor: tiles
    floor_color: "#a9adb0"
    wall_color: "#e4e9ec"
  - name: bedroom
    corners_m: [[0, 4.2], [4, 4.2], [4, 7.5], [0, 7.5]]
    floor: carpet
    floor_color: "#8d96a3"
    wall_color: "#e6dcd8"
  - name: bathroom
    corners_m: [[4, 4.2], [6.4, 4.2], [6.4, 7.5], [4, 7.5]]
    floor: tiles
    floor_color: "#7f8b91"
    wall_color: "#b9d2d8"
  - name: study
    corners_m: [[6.4, 4.2], [10, 4.2], [10, 7.5], [6.4, 7.5]]
    floor: carpet
    floor_color: "#8f968c"

doors:
  - {position_m: [3.2, 4.2], width_m: 1.0}
  - {position_m: [5.0, 4.2], width_m: 0.9}
  - {position_m: [6.0, 3.1], width_m: 1.2}
  - {position_m: [7.1, 4.2], width_m: 1.0}

things:
  # Living room
  - {name: couch, label: couch, model: Scopia#beige_sofa, position_m: [0.5, 2.0], yaw_deg: 90, size_m: [2.1, 0.8, 0.88], color: "#d0d0e0"}
  - {name: coffee table, label: dining table, model: Scopia#table4, position_m: [1.9, 2.0], yaw_deg: 90, size_m: [1.1, 0.6, 0.45]}
  - {name: tv stand, model: Blend Swap CC-BY#tvStand, position_m: [5.7, 1.3], yaw_deg: -90}
  - {name: sideboard, model: Blend Swap CC-BY#dresserWithDrawers, position_m: [1.4, 3.88]}
  - {label: tv, model: Scopia#tv, position_m: [5.72, 1.3], yaw_deg: -90, size_m: [0.85, 0.3, 0.66], rests_on: tv stand}
  - {label: chair, model: Blend Swap CC-0#chair, position_m: [2.6, 0.55], yaw_deg: 190}
  - {label: potted plant, model: Blend Swap CC-0#plant, position_m: [4.7, 0.48]}
  - {model: Scopia#living_lamp, position_m: [0.4, 0.45], yaw_deg: 135}
  - {model: Scopia#window_2x3, position_m: [3.6, 0.07], yaw_deg: 180, size_m: [1.3, 0.06, 1.2], elevation_m: 0.95}
  - {label: remote, model: Scopia#tv-remote-control, position_m: [2.0, 1.7], yaw_deg: 30, size_m: [0.05, 0.2, 0.02], rests_on: coffee table}
  - {label: cup, model: Kator Legaz#coffee-mug, position_m: [1.95, 2.3], yaw_deg: 20, rests_on: coffee table}
  - {label: vase, model: Scopia#vase3, position_m: [1.0, 3.85], size_m: [0.19, 0.19, 0.4], rests_on: sideboard}
  - {label: clock, model: Blend Swap CC-BY#clock, parts: [whiteplastic, skive, viser, number1, number2], position_m: [1.8, 3.85], size_m: [0.24, 0.08, 0.24], rests_on: sideboard}
  - {label: sports ball, model: Blend Swap CC-BY#ballonFoot, position_m: [3.6, 0.3]}

  # Kitchen
  - {label: refrigerator, model: Blend Swap CC-0#refrigerator, position_m: [8.15, 3.76], size_m: [0.85, 0.75, 1.84]}
  - {name: long counter, model: Blend Swap CC-BY#kitchenLowerCabinet, position_m: [9.63, 2.73], yaw_deg: -90}
  - {label: sink, model: Blend Swap CC-BY#kitchenSink, position_m: [9.63, 1.75], yaw_deg: -90}
  - {name: end counter, model: Blend Swap CC-BY#kitchenLowerCabinet, position_m: [9.63, 0.66], yaw_deg: -90, size_m: [1.2, 0.62, 0.88]}
  - {model: Blend Swap CC-BY#kitchenUpperCabinet, position_m: [9.78, 2.68], yaw_deg: -90, elevation_m: 1.5}
  - {model: Blend Swap CC-BY#kitchenUpperCabinet, position_m: [9.78, 0.62], yaw_deg: -90, elevation_m: 1.5}
  - {label: oven, model: Blend Swap CC-BY#largeStove, position_m: [8.95, 3.83], size_m: [0.7, 0.62, 0.88]}
  - {model: Blend Swap CC-BY#kitchenLowerCabinet, position_m: [9.63, 3.68], yaw_deg: -90, size_m: [0.92, 0.62, 0.88]}
  - {name: kitchen table, label: dining table, model: Blend Swap CC-BY#table, position_m: [7.3, 0.95], size_m: [1.3, 0.8, 0.74]}
  - {label: chair, model: Scopia#chair4, position_m: [6.4, 0.95], yaw_deg: 90}
  - {label: chair, model: Scopia#chair4, position_m: [7.3, 0.33], yaw_deg: 180}
  - {label: microwave, model: Blend Swap CC-BY#microwave, position_m: [9.7, 0.45], yaw_deg: -90, size_m: [0.5, 0.36, 0.29], rests_on: end counter}
  - {label: bottle, model: Scopia#wine_bottle, position_m: [9.65, 3.0], yaw_deg: -90, rests_on: long counter}
  - {label: bowl, model: Scopia#bowl, position_m: [9.6, 2.55], size_m: [0.24, 0.24, 0.1], color: "#7fa8e0", rests_on: long counter}
  - {label: cup, model: Kator Legaz#coffee-mug, position_m: [9.5, 1.05], color: "#e04040", rests_on: end counter}
  - {label: apple, model: Scopia#bowlWithFruits, parts: [apple, applePal], position_m: [7.0, 1.1], rests_on: kitchen table}
  - {label: banana, model: Scopia#bowlWithFruits, parts: [banana], position_m: [7.6, 1.1], upright_deg: [119, 6, 173], color: "#e8e0d0", rests_on: kitchen table}

  # Bedroom
  - {name: bed, label: bed, model: Blend Swap CC-0#bed2, position_m: [1.14, 6.1], yaw_deg: 90}
  - {name: bedside table, model: Blend Swap CC-BY#bedsideTable, position_m: [0.28, 5.0], yaw_deg: 90}
  - {name: dresser, model: Blend Swap CC-BY#dresserWithDrawers, position_m: [3.68, 6.7], yaw_deg: -90, size_m: [1.2, 0.5, 0.81]}
  - {label: teddy bear, model: Blend Swap CC-0#teddyBear, position_m: [3.68, 6.95], yaw_deg: -80, color: "#d8b0b0", rests_on: dresser}
  - {label: cell phone, model: Blend Swap CC-0#iphone, position_m: [3.58, 6.35], yaw_deg: -80, upright_deg: [65, 0, 0], size_m: [0.075, 0.07, 0.14], rests_on: dresser}
  - {model: Blend Swap CC-BY#lamp, position_m: [0.26, 5.0], rests_on: bedside table}
  - {label: suitcase, model: Blend Swap CC-BY#suitcase, position_m: [1.8, 4.42], size_m: [0.7, 0.24, 0.52]}

  # Bathroom
  - {model: Blend Swap CC-BY#bath_jay_hardy, position_m: [5.2, 7.09], size_m: [2.28, 0.7, 0.65]}
  - {label: toilet, model: Blend Swap CC-0#toiletsUnit, position_m: [5.99, 6.1], yaw_deg: -90}
  - {label: sink, model: Blend Swap CC-BY#washbasin_jay_hardy, position_m: [6.12, 5.1], yaw_deg: -90}
  - {name: bathroom cabinet, model: Blend Swap CC-BY#kitchenSmallLowerCabinet, position_m: [4.26, 6.2], yaw_deg: 90, size_m: [0.5, 0.4, 0.8]}
  - {label: bottle, model: Scopia#medicoscopia_bottle2, position_m: [4.28, 6.2], yaw_deg: 90, size_m: [0.08, 0.08, 0.2], rests_on: bathroom cabinet}

  # Study
  - {name: desk, model: Blend Swap CC-BY#simpleDesk, position_m: [8.9, 7.05], size_m: [1.6, 0.75, 0.74]}
  - {label: chair, model: Scopia#office_chair, position_m: [9.45, 6.2], yaw_deg: 200}
  - {model: Blend Swap CC-BY#wardrobe, position_m: [6.8, 6.9], yaw_deg: 90}
  - {name: shelves, model: Blend Swap CC-0#shelves, position_m: [9.74, 4.9], yaw_deg: -90}
  - {label: laptop, model: Blend Swap CC-BY#laptop, position_m: [8.85, 7.0], rests_on: desk}
  - {label: book, model: Blend Swap CC-BY#book, position_m: [8.35, 6.9], yaw_deg: 15, rests_on: desk}
  - {label: potted plant, model: Blend Swap CC-BY#mediumIndoorPlant, position_m: [9.72, 4.9], size_m: [0.4, 0.42, 0.42], rests_on: shelves}
