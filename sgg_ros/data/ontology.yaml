# What predicates mean, and what they can hold between (model-labelled). docs/models.md explains it.
format_version: 1

# Each predicate, and its other wordings.
synonyms:
  "on": [on top of, on the top of, atop, upon, rest on]
  in: [inside, within]
  under: [below, beneath, underneath]
  above: [over]
  next to: [near, beside, by, adjacent to, close to]
  in front of: [in the front of]
  left of: [on the left of]
  right of: [on the right of]
  hold: [holding]
  wear: [wearing, wears]
  ride: [riding]
  carry: [carrying]
  sit on: [sitting on]
  lying on: [laying on]
  attach to: [attached to]
  eat: [eating]
  use: [using]

# "A above B" is "B under A".
inverses:
  above: under
  in front of: behind
  left of: right of
  in: contain
  next to: next to

# A label may be of several kinds. Its synonyms and plurals count too.
kinds:
  person: [person, boy, girl, guy, kid, lady, player, skier]
  animal: [animal, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe]
  doll: [teddy bear, doll]
  body part: [hand, arm, finger]
  mount: [horse, elephant, cow, skis, snowboard, skateboard, surfboard, wave]
  vehicle: [bicycle, car, motorcycle, airplane, bus, train, truck, boat, van, cart, vehicle]
  clothing: [tie, backpack, handbag, baseball glove, skis, shirt, hat, cap, glasses, sunglasses, pants, jeans, shorts,
    jacket, coat, shoe, boot, sneaker, sock, helmet, glove, watch, eyeglasses, wristwatch, headphones, shoes, slippers]
  food: [banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, food, fruit, vegetable, grass]
  furniture: [bench, chair, couch, bed, dining table, toilet, cabinet, counter, shelf, chest of drawers, wardrobe, bookcase,
    countertop, coffee table, nightstand, floor lamp, rug]
  fixture: [traffic light, fire hydrant, stop sign, parking meter, oven, sink, refrigerator, microwave, tv, building,
    door, window, window blind, curtain, radiator, mirror, picture frame, poster, whiteboard, bathtub, faucet, light switch,
    power outlet, door handle, washing machine, dishwasher, coffee machine, printer]
  container: [bottle, wine glass, cup, bowl, vase, potted plant, backpack, handbag, suitcase, box, basket, pot, plate,
    trash can, oven, sink, refrigerator, microwave, bathtub, washing machine, dishwasher, kettle, cardboard box, bucket,
    tin can, jar, cooking pot, frying pan, teapot, gift box, wallet, pill bottle]
  small thing: [umbrella, frisbee, skis, snowboard, sports ball, kite, baseball bat, skateboard, surfboard, tennis racket,
    fork, knife, spoon, laptop, mouse, remote, keyboard, cell phone, toaster, book, clock, scissors, hair drier,
    toothbrush, pillow, paper, camera, lamp, loudspeaker, radio, telephone, fan, vacuum cleaner, fire extinguisher, keys,
    phone charger, cable, tablet computer, game controller, flashlight, lantern, candle, pen, stapler, screwdriver, hammer,
    power drill, towel, blanket, toilet paper, toy car]

# The kinds that a predicate's subject and object must be of.
fits:
  wear: {subjects: [person, animal, doll], objects: [clothing]}
  hold: {subjects: [person, animal, doll, body part, container]}
  carry: {subjects: [person, animal, body part, vehicle]}
  ride: {subjects: [person, animal], objects: [mount, vehicle]}
  drive: {subjects: [person], objects: [vehicle]}
  eat: {subjects: [person, animal], objects: [food]}
  use: {subjects: [person, body part]}
  look: {subjects: [person, animal]}
  watch: {subjects: [person, animal]}
  talk: {subjects: [person]}
  play with: {subjects: [person, animal]}
  sit on: {subjects: [person, animal, doll]}
  sleep on: {subjects: [person, animal]}
  park on: {subjects: [vehicle]}
  parked on: {subjects: [vehicle]}
  park next: {subjects: [vehicle]}
  drive on: {subjects: [vehicle, person]}
