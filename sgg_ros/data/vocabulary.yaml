# The default detector's labels (COCO's 80).
#   size_m: the usual longest side.
#   width_m: its usual width, if it is taller than that.
#   part_of: things that have a part which looks like it.
#   on_floor: it stands on the floor.
#   solid: no other furniture fits into its space.
#   moves: it moves by itself.
#   hollow: things go in it.
#   thin: it lies flat or is slender, so it looks smaller than its size.
#   hangs: it is often hung on a wall.
#   also: other names for it, from users and from data sets. Each name is also known without its spaces.
#   looks: what the open vocabulary is asked for, if the name alone is ambiguous or covers too little.
# The odd ones, such as "moniter tv" and "bowl basin", are Objects365's labels.
labels:
  person: {size_m: 1.7, width_m: 0.6, moves: true, on_floor: true, also: [people, human, man, men, woman, women, child, children, someone]}
  bicycle: {size_m: 1.7, on_floor: true, also: [bike]}
  car: {size_m: 4.4}
  motorcycle: {size_m: 2.1, also: [motorbike]}
  airplane: {size_m: 35, also: [aeroplane, plane]}
  bus: {size_m: 12}
  train: {size_m: 60}
  truck: {size_m: 7, also: [lorry]}
  boat: {size_m: 7}
  traffic light: {size_m: 1.0}
  fire hydrant: {size_m: 0.8, also: [hydrant]}
  stop sign: {size_m: 0.8}
  parking meter: {size_m: 1.3}
  bench: {size_m: 1.5, on_floor: true}
  bird: {size_m: 0.25, moves: true, also: [wild bird]}
  cat: {size_m: 0.5, moves: true, also: [kitten]}
  dog: {size_m: 0.8, moves: true, also: [puppy]}
  horse: {size_m: 2.3}
  sheep: {size_m: 1.2}
  cow: {size_m: 2.3}
  elephant: {size_m: 5}
  bear: {size_m: 1.8}
  zebra: {size_m: 2.3}
  giraffe: {size_m: 5}
  backpack: {size_m: 0.45, hollow: true, also: [rucksack]}
  umbrella: {size_m: 0.9}
  handbag: {size_m: 0.35, hollow: true, also: [bag, purse, handbag satchel]}
  tie: {size_m: 0.5, thin: true, also: [necktie], looks: [necktie]}
  suitcase: {size_m: 0.65, hollow: true, also: [luggage]}
  frisbee: {size_m: 0.27, thin: true}
  skis: {size_m: 1.7, also: [ski]}
  snowboard: {size_m: 1.5}
  sports ball: {size_m: 0.22, also: [ball, football, basketball]}
  kite: {size_m: 1.0}
  baseball bat: {size_m: 0.8, thin: true}
  baseball glove: {size_m: 0.3}
  skateboard: {size_m: 0.8}
  surfboard: {size_m: 2.0}
  tennis racket: {size_m: 0.68, thin: true, also: [racket, racquet]}
  bottle: {size_m: 0.27, also: [water bottle, wine bottle]}
  wine glass: {size_m: 0.2}
  cup: {size_m: 0.13, hollow: true, also: [mug, coffee cup, coffee mug, teacup]}
  fork: {size_m: 0.19, thin: true}
  knife: {size_m: 0.25, thin: true, also: [knives]}
  spoon: {size_m: 0.18, thin: true}
  bowl: {size_m: 0.22, part_of: [potted plant, toilet, sink], hollow: true, also: [bowl basin]}
  banana: {size_m: 0.2, thin: true}
  apple: {size_m: 0.09}
  sandwich: {size_m: 0.15}
  orange: {size_m: 0.09, also: [orange tangerine]}
  broccoli: {size_m: 0.16}
  carrot: {size_m: 0.18, thin: true}
  hot dog: {size_m: 0.18, thin: true}
  pizza: {size_m: 0.32, thin: true}
  donut: {size_m: 0.1, also: [doughnut]}
  cake: {size_m: 0.25}
  chair: {size_m: 0.9, width_m: 0.6, on_floor: true, also: [armchair, stool], looks: [chair, office chair, armchair]}
  couch: {size_m: 2.1, solid: true, on_floor: true, also: [sofa, settee]}
  potted plant: {size_m: 0.7, width_m: 0.5, also: [plant, house plant, pot plant]}
  bed: {size_m: 2.1, solid: true, on_floor: true}
  dining table: {size_m: 1.8, on_floor: true, also: [table, desk, kitchen table, dinning table], looks: [dining table, desk]}
  toilet: {size_m: 0.75, solid: true, width_m: 0.7, on_floor: true}
  tv: {size_m: 1.0, hangs: true, part_of: [laptop], also: [television, t v, monitor, screen, tv monitor, monitor tv, moniter tv], looks: [tv, computer monitor]}
  laptop: {size_m: 0.35, also: [laptop computer]}
  mouse: {size_m: 0.11, also: [mice, computer mouse], looks: [computer mouse]}
  remote: {size_m: 0.19, thin: true, also: [remote control, tv remote], looks: [remote control]}
  keyboard: {size_m: 0.44, thin: true, part_of: [laptop], looks: [computer keyboard]}
  cell phone: {size_m: 0.15, thin: true, also: [phone, mobile, mobile phone, smartphone]}
  microwave: {size_m: 0.5, hollow: true, also: [microwave oven]}
  oven: {size_m: 0.85, width_m: 0.7, hollow: true, also: [stove, cooker], looks: [oven, stove]}
  toaster: {size_m: 0.28}
  sink: {size_m: 0.6, hollow: true, also: [washbasin, basin], looks: [sink, kitchen sink]}
  refrigerator: {size_m: 1.8, solid: true, width_m: 0.8, hollow: true, on_floor: true, also: [fridge]}
  book: {size_m: 0.27, thin: true, also: [magazine], looks: [book, magazine]}
  clock: {size_m: 0.25, hangs: true, also: [alarm clock]}
  vase: {size_m: 0.3, part_of: [potted plant], hollow: true}
  scissors: {size_m: 0.19, thin: true, also: [pair of scissors]}
  teddy bear: {size_m: 0.35, also: [teddy]}
  hair drier: {size_m: 0.25, also: [hair dryer]}
  toothbrush: {size_m: 0.19, thin: true, also: [tooth brush]}

# The values of the attributes, each followed by its other names.
adjectives: [small little, medium, large big, black, grey gray, white, red, orange, brown, yellow, green, blue, purple, pink]

# How strongly each thing suggests each kind of room, in log odds. They are estimates.
rooms:
  kitchen: {oven: 3, refrigerator: 3, microwave: 2, toaster: 2, sink: 1, dining table: 0.3, countertop: 1, dishwasher: 2, kettle: 1}
  dining room: {dining table: 1, chair: 0.3}
  living room: {couch: 3, tv: 1, remote: 0.3, coffee table: 0.5}
  bedroom: {bed: 4, teddy bear: 0.3, nightstand: 0.5, wardrobe: 0.5}
  bathroom: {toilet: 4, sink: 1.5, toothbrush: 1, hair drier: 1, bathtub: 3, washing machine: 1}
  office: {keyboard: 0.5, mouse: 0.5, printer: 1, whiteboard: 1}
  hall: {}

# What will do for each need, the usual thing first.
needs:
  something to drink: [bottle, cup, wine glass, tin can]
  something to drink from: [cup, wine glass]
  something to eat: [apple, banana, orange, sandwich, pizza, donut, cake]
  something to eat with: [fork, spoon]
  something to read: [book, paper]
  something to write with: [pen]
  something to write on: [paper, whiteboard]
  something to cut with: [scissors, knife]
  something to sit on: [chair, couch, bench]
  something to wear: [jacket, shoes, cap, slippers]
  something to play with: [sports ball, teddy bear, doll, toy car, frisbee]
