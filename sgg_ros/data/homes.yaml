# What generated homes are made of. sgg_ros/simulation/homes/stock.py describes the keys.
# Any change here, but to `names` and `shows`, changes the home of every seed.

wall_colors: ["#e8e4dc", "#e4e9ec", "#e6dcd8", "#b9d2d8", "#d9dfcc", "#ece2c6", "#d6d3dd", "#f0efec"]
floor_colors:
  planks: ["#a39482", "#8c7f72", "#b5a892"]
  tiles: ["#a9adb0", "#7f8b91", "#bdb8ae"]
  carpet: ["#9c9890", "#8d96a3", "#8f968c", "#a39a9a"]

rooms:
  hall:
    housekeep: corridor
    width_m: [1.8, 2.1]
    length_m: [4.8, 8.4]
    opens_off: []
    shared: true
    floors: [planks, tiles]
    groups:
      - {row: [console], chance: 0.9}
      - {row: [low shelves], chance: 0.4}
      - {row: [suitcase], chance: 0.3}
      - {row: [floor plant], chance: 0.4}
  living room:
    housekeep: living_room
    width_m: [3.9, 4.8]
    length_m: [4.5, 6.3]
    opens_off: [hall]
    shared: true
    floors: [carpet, carpet, planks]
    groups:
      - {row: [couch], before: coffee table, gap_m: 0.4, opposite: tv stand}
      - {row: [sideboard], chance: 0.9}
      - {row: [armchair], chance: 0.9}
      - {row: [low shelves], chance: 0.6}
      - {row: [armchair], chance: 0.4}
      - {row: [floor plant], chance: 0.7}
      - {row: [floor lamp], chance: 0.6}
  kitchen:
    housekeep: kitchen
    width_m: [3.0, 3.9]
    length_m: [3.9, 5.1]
    opens_off: [living room, hall]
    shared: true
    floors: [tiles]
    groups:
      - {row: [counter, kitchen sink, microwave counter]}
      - {row: [refrigerator, short counter, oven]}
      - {row: [kitchen table], before: dining chair, count: 2, chance: 0.9}
      - {row: [counter], chance: 0.6}
  dining room:
    housekeep: dining_room
    width_m: [3.6, 4.2]
    length_m: [3.9, 4.8]
    opens_off: [kitchen, living room]
    shared: true
    floors: [planks, carpet, tiles]
    groups:
      - {row: [dining table], before: dining chair, count: 3, island: true}
      - {row: [sideboard], chance: 0.9}
      - {row: [floor plant], chance: 0.5}
  bedroom:
    housekeep: bedroom
    width_m: [3.3, 3.9]
    length_m: [3.6, 4.8]
    opens_off: [hall, living room]
    floors: [carpet, carpet, planks]
    groups:
      - {row: [nightstand, bed, nightstand with lamp]}
      - {row: [sideboard], chance: 0.8}
      - {row: [wardrobe], chance: 0.8}
      - {row: [desk], before: office chair, chance: 0.3}
      - {row: [armchair], chance: 0.3}
      - {row: [suitcase], chance: 0.25}
  bathroom:
    housekeep: bathroom
    width_m: [2.1, 2.7]
    length_m: [2.7, 3.3]
    opens_off: [hall, bedroom, living room]
    floors: [tiles]
    groups:
      - {row: [bath], chance: 0.7}
      - {row: [washbasin, bathroom cabinet]}
      - {row: [toilet]}
      - {row: [washing machine], chance: 0.3}
  study:
    housekeep: home_office
    width_m: [2.7, 3.3]
    length_m: [3.0, 4.2]
    opens_off: [hall, living room]
    floors: [carpet, planks]
    groups:
      - {row: [desk], before: office chair}
      - {row: [low shelves], chance: 0.9}
      - {row: [wardrobe], chance: 0.5}
      - {row: [armchair], chance: 0.4}
      - {row: [floor plant], chance: 0.4}

furniture:
  couch:
    shows: [pillow, pillow]
    label: couch
    receptacle: sofa
    top: [-0.2, -0.42, 0.2, -0.05]
    models:
      - {model: Scopia#beige_sofa, size_m: [2.1, 0.8, 0.88], color: "#d0d0e0"}
      - {model: Blend Swap CC-0#couch, size_m: [2.06, 0.88, 0.86]}
      - {model: Blend Swap CC-0#sofa2, size_m: [1.8, 0.8, 0.86]}
  armchair:
    label: chair
    models:
      - {model: Blend Swap CC-0#chair, size_m: [0.52, 0.54, 0.8]}
      - {model: Blend Swap CC-0#armchair, size_m: [0.6, 0.62, 1.05]}
      - {model: Scopia#armchair2, size_m: [0.72, 0.8, 0.97]}
  dining chair:
    label: chair
    models:
      - {model: Scopia#chair4, size_m: [0.48, 0.44, 0.88]}
      - {model: Scopia#chair, size_m: [0.42, 0.46, 0.88]}
      - {model: Scopia#white_kitchen_chair, size_m: [0.44, 0.46, 0.86]}
      - {model: Blend Swap CC-BY#kitchenChair, size_m: [0.44, 0.44, 0.91]}
      - {model: Blend Swap CC-BY#chair3, size_m: [0.44, 0.5, 0.91]}
  office chair:
    label: chair
    models:
      - {model: Scopia#office_chair, size_m: [0.64, 0.64, 1.0]}
      - {model: Kator Legaz#office-chair, size_m: [0.64, 0.64, 0.91]}
  dining table:
    label: dining table
    receptacle: table
    models:
      - {model: Blend Swap CC-BY#table, size_m: [1.8, 0.9, 0.74]}
      - {model: Blend Swap CC-BY#table, size_m: [1.4, 0.9, 0.74]}
      - {model: Scopia#table4, size_m: [1.8, 0.9, 0.75]}
      - {model: Scopia#white_kitchen_table, size_m: [1.4, 0.86, 0.75]}
  kitchen table:
    label: dining table
    receptacle: table
    models:
      - {model: Blend Swap CC-BY#table, size_m: [1.3, 0.8, 0.74]}
      - {model: Scopia#table4, size_m: [1.2, 0.76, 0.75]}
      - {model: Scopia#white_kitchen_table, size_m: [1.2, 0.7, 0.75]}
  coffee table:
    names: [coffee table]
    label: dining table
    receptacle: coffee_table
    models:
      - {model: Scopia#table4, size_m: [1.1, 0.6, 0.45]}
      - {model: Blend Swap CC-BY#table, size_m: [1.0, 0.6, 0.45]}
  desk:
    label: dining table
    receptacle: table
    models:
      - {model: Blend Swap CC-BY#simpleDesk, size_m: [1.5, 0.74, 0.74]}
      - {model: Scopia#white_kitchen_table, size_m: [1.3, 0.7, 0.75]}
      - {model: Scopia#table4, size_m: [1.4, 0.7, 0.75]}
  bed:
    shows: [pillow, pillow, blanket]
    label: bed
    receptacle: bed
    top: [-0.3, -0.33, 0.3, 0.0]
    models:
      - {model: Blend Swap CC-0#bed2, size_m: [1.46, 2.14, 1.08]}
      - {model: Blend Swap CC-0#bedWithTexture, size_m: [1.7, 2.14, 0.76]}
      - {model: Scopia#bed1, size_m: [1.6, 2.1, 1.1]}
  tv:
    label: tv
    models:
      - {model: Scopia#tv, size_m: [0.85, 0.3, 0.66]}
      - {model: Scopia#tv, size_m: [0.66, 0.28, 0.54]}
  refrigerator:
    label: refrigerator
    models:
      - {model: Blend Swap CC-0#refrigerator, size_m: [0.84, 0.74, 1.84]}
      - {model: Blend Swap CC-0#largeFridge, size_m: [0.9, 0.76, 1.84]}
      - {model: Kator Legaz#fridge, size_m: [0.66, 0.64, 1.6]}
  oven:
    label: oven
    models:
      - {model: Blend Swap CC-BY#largeStove, size_m: [0.7, 0.62, 0.88]}
      - {model: Blend Swap CC-BY#largeStove, size_m: [0.9, 0.66, 0.88]}
  microwave:
    label: microwave
    models: [{model: Blend Swap CC-BY#microwave, size_m: [0.5, 0.36, 0.29]}]
  kitchen sink:
    shows: [faucet, cabinet, countertop]
    label: sink
    models: [{model: Blend Swap CC-BY#kitchenSink, size_m: [0.98, 0.62, 0.98]}]
  washbasin:
    shows: [faucet]
    label: sink
    models:
      - {model: Blend Swap CC-BY#washbasin_jay_hardy, size_m: [0.6, 0.44, 0.87]}
      - {model: Blend Swap CC-0#washbasin, size_m: [0.56, 0.46, 0.93]}
  toilet:
    label: toilet
    models:
      - {model: Blend Swap CC-0#toiletsUnit, size_m: [0.36, 0.68, 0.77]}
      - {model: Blend Swap CC-BY#toilets_unit_jay_hardy, size_m: [0.42, 0.58, 0.77]}
      - {model: Blend Swap CC-BY#modernToilet, size_m: [0.42, 0.76, 0.76]}
  floor plant:
    label: potted plant
    models:
      - {model: Blend Swap CC-0#plant, size_m: [0.72, 0.62, 1.1]}
      - {model: Blend Swap CC-0#decorativePlant, size_m: [0.56, 0.6, 1.03]}
  suitcase:
    label: suitcase
    models: [{model: Blend Swap CC-BY#suitcase, size_m: [0.7, 0.24, 0.52]}]

  # COCO has no class for these.
  counter:
    names: [cabinet, countertop]
    shows: [countertop]
    receptacle: counter
    carries: wall cabinet
    models: &counters
      - {model: Blend Swap CC-BY#kitchenLowerCabinet, size_m: [0.98, 0.62, 0.88]}
      - {model: Blend Swap CC-BY#kitchenLowerCabinet, size_m: [1.2, 0.62, 0.88]}
  microwave counter: {receptacle: counter, carries: microwave, models: *counters}
  short counter:
    names: [cabinet, countertop]
    shows: [countertop]
    receptacle: counter
    models: [{model: Blend Swap CC-BY#kitchenSmallLowerCabinet, size_m: [0.5, 0.62, 0.88]}]
  wall cabinet:
    names: [cabinet]
    elevation_m: 1.5
    models: [{model: Blend Swap CC-BY#kitchenUpperCabinet, size_m: [0.96, 0.32, 0.77]}]
  bathroom cabinet:
    names: [cabinet]
    shows: [countertop]
    receptacle: counter
    models:
      - {model: Blend Swap CC-BY#kitchenSmallLowerCabinet, size_m: [0.5, 0.44, 0.8]}
      - {model: Blend Swap CC-0#lowerCabinet, size_m: [0.6, 0.44, 0.8]}
  sideboard:
    names: [chest of drawers, cabinet]
    receptacle: console_table
    models:
      - {model: Blend Swap CC-BY#dresserWithDrawers, size_m: [1.6, 0.52, 0.81]}
      - {model: Blend Swap CC-BY#dresserWithDrawers, size_m: [1.2, 0.5, 0.81]}
  console:
    names: [chest of drawers, cabinet]
    receptacle: console_table
    models: [{model: Blend Swap CC-BY#dresserWithDrawers, size_m: [1.1, 0.4, 0.81]}]
  low shelves:
    names: [shelf, bookcase]
    receptacle: shelf
    models: [{model: Blend Swap CC-0#shelves, size_m: [0.8, 0.4, 0.79]}]
  tv stand:
    names: [cabinet, shelf]
    carries: tv
    models: [{model: Blend Swap CC-BY#tvStand, size_m: [1.36, 0.46, 0.53]}]
  nightstand:
    names: [nightstand, chest of drawers, cabinet]
    receptacle: table
    models: &nightstands
      - {model: Blend Swap CC-BY#bedsideTable, size_m: [0.5, 0.42, 0.48]}
      - {model: Blend Swap CC-0#bedsideTable2, size_m: [0.48, 0.46, 0.45]}
  nightstand with lamp: {carries: lamp, models: *nightstands}
  lamp:
    names: [lamp]
    models: [{model: Blend Swap CC-BY#lamp, size_m: [0.31, 0.31, 0.41]}]
  floor lamp:
    names: [floor lamp, lamp]
    models: [{model: Scopia#living_lamp, size_m: [0.4, 0.58, 1.43]}]
  wardrobe:
    names: [wardrobe, cabinet]
    models:
      - {model: Blend Swap CC-BY#wardrobe, size_m: [0.92, 0.62, 2.0]}
  bath:
    names: [bathtub]
    shows: [faucet]
    models: [{model: Blend Swap CC-BY#bath_jay_hardy, size_m: [1.7, 0.7, 0.65]}]
  washing machine:
    names: [washing machine]
    models: [{model: Blend Swap CC-BY#washing_machine, size_m: [0.6, 0.62, 0.8]}]

# By the Housekeep object whose rankings place them.
small_things:
  apple:
    label: apple
    models: [{model: Scopia#bowlWithFruits, parts: [apple, applePal], size_m: [0.086, 0.083, 0.085]}]
  banana:
    label: banana
    models:
      - {model: Scopia#bowlWithFruits, parts: [banana], upright_deg: [119, 6, 173], size_m: [0.21, 0.066, 0.084], color: "#e8e0d0"}
  book:
    label: book
    models: [{model: Blend Swap CC-BY#book, size_m: [0.28, 0.18, 0.03]}]
  bowl:
    label: bowl
    models:
      - {model: Scopia#bowl, size_m: [0.24, 0.24, 0.1], color: "#7fa8e0"}
      - {model: Scopia#bowl, size_m: [0.2, 0.2, 0.09], color: "#70c080"}
  clock:
    label: clock
    models:
      - {model: Blend Swap CC-BY#clock, parts: [whiteplastic, skive, viser, number1, number2], size_m: [0.24, 0.08, 0.24]}
  hair_conditioner:
    label: bottle
    models: [{model: Scopia#medicoscopia_bottle2, size_m: [0.08, 0.08, 0.2]}]
  handbag:
    label: handbag
    models: [{model: Blend Swap CC-0#handbag, size_m: [0.32, 0.14, 0.24]}]
  laptop:
    label: laptop
    models:
      - {model: Blend Swap CC-BY#laptop, size_m: [0.34, 0.25, 0.27]}
      - {model: Kator Legaz#apple-ibook-2001, size_m: [0.28, 0.27, 0.23]}
  mini_soccer_ball:
    label: sports ball
    models:
      - {model: Blend Swap CC-BY#ballonFoot, size_m: [0.22, 0.22, 0.22]}
      - {model: Blend Swap CC-0#basketball, size_m: [0.24, 0.24, 0.24]}
  mug:
    label: cup
    models:
      - {model: Kator Legaz#coffee-mug, size_m: [0.08, 0.12, 0.11]}
      - {model: Kator Legaz#coffee-mug, size_m: [0.08, 0.12, 0.11], color: "#e04040"}
      - {model: Kator Legaz#coffee-mug, size_m: [0.08, 0.12, 0.11], color: "#4070d0"}
  plant:
    label: potted plant
    models:
      - {model: Blend Swap CC-BY#mediumIndoorPlant, size_m: [0.32, 0.32, 0.36]}
      - {model: Blend Swap CC-BY#decorativePlant, size_m: [0.26, 0.26, 0.5]}
      - {model: Blend Swap CC-0#littlePlant, size_m: [0.27, 0.27, 0.23]}
  remote_control:
    label: remote
    models: [{model: Scopia#tv-remote-control, size_m: [0.05, 0.2, 0.02]}]
  stuffed_toy:
    label: teddy bear
    models: [{model: Blend Swap CC-0#teddyBear, size_m: [0.33, 0.22, 0.32], color: "#d8b0b0"}]
  tablet:  # Housekeep has no phone.
    label: cell phone
    models: [{model: Blend Swap CC-0#iphone, upright_deg: [65, 0, 0], size_m: [0.075, 0.07, 0.14]}]
  vase:
    label: vase
    models: [{model: Scopia#vase3, size_m: [0.19, 0.19, 0.4]}]
  water_bottle:
    label: bottle
    models:
      - {model: Scopia#wine_bottle, size_m: [0.08, 0.08, 0.3]}
      - {model: Kator Legaz#red-wine-bottle-01, size_m: [0.08, 0.08, 0.3]}
      - {model: Blend Swap CC-BY#beer_bottle, size_m: [0.06, 0.06, 0.23]}
