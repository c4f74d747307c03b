# Indoor things beyond COCO's classes, with the keys of vocabulary.yaml. Sizes are estimates.
# A word need not be here to be looked for. These give it a size, and are the rivals that it must beat.
#   is_a: the broader kind, whose name finds it too.
labels:
  # Furniture and fittings
  cabinet: {size_m: 1.2, hollow: true, also: [cupboard, cabinetry], looks: [cabinet, kitchen cabinets]}
  chest of drawers: {size_m: 1.0, on_floor: true, also: [dresser], is_a: cabinet}
  wardrobe: {size_m: 2.0, on_floor: true, also: [closet], is_a: cabinet}
  bookcase: {size_m: 1.8, on_floor: true, also: [bookshelf, book shelf], is_a: shelf}
  shelf: {size_m: 1.0, hangs: true, also: [shelves], looks: [shelf, shelving unit]}
  countertop: {size_m: 2.0, also: [counter, worktop, kitchen counter], looks: [countertop, kitchen counter]}
  coffee table: {size_m: 1.1, on_floor: true, is_a: dining table}
  nightstand: {size_m: 0.6, on_floor: true, also: [bedside table], is_a: cabinet}
  door: {size_m: 2.0, width_m: 1.0, on_floor: true}
  window: {size_m: 1.4, hangs: true}
  window blind: {size_m: 1.4, hangs: true, also: [blinds]}
  curtain: {size_m: 2.0, hangs: true}
  radiator: {size_m: 1.0, hangs: true, also: [heater]}
  mirror: {size_m: 0.9, hangs: true}
  picture frame: {size_m: 0.5, hangs: true, also: [picture, painting]}
  poster: {size_m: 0.8, hangs: true}
  whiteboard: {size_m: 1.5, hangs: true}
  rug: {size_m: 2.0, on_floor: true, also: [carpet]}
  lamp: {size_m: 0.5, also: [table lamp]}
  floor lamp: {size_m: 1.6, width_m: 0.5, on_floor: true, is_a: lamp}
  bathtub: {size_m: 1.7, hollow: true, on_floor: true, also: [bath]}
  faucet: {size_m: 0.25, also: [tap]}
  light switch: {size_m: 0.09, hangs: true}
  power outlet: {size_m: 0.09, hangs: true, also: [wall socket]}
  door handle: {size_m: 0.14}
  # Appliances
  washing machine: {size_m: 0.85, on_floor: true}
  dishwasher: {size_m: 0.85, on_floor: true}
  kettle: {size_m: 0.25}
  coffee machine: {size_m: 0.35, also: [coffee maker]}
  printer: {size_m: 0.45}
  loudspeaker: {size_m: 0.3, also: [speaker]}
  radio: {size_m: 0.28}
  telephone: {size_m: 0.22, looks: [telephone, desk phone]}
  fan: {size_m: 0.45, looks: [electric fan]}
  vacuum cleaner: {size_m: 0.7}
  fire extinguisher: {size_m: 0.55}
  # Containers
  trash can: {size_m: 0.5, hollow: true, on_floor: true, also: [bin, waste container, wastebasket]}
  cardboard box: {size_m: 0.4, hollow: true, also: [carton], looks: [cardboard box, carton]}
  basket: {size_m: 0.4, hollow: true}
  bucket: {size_m: 0.3, hollow: true}
  tin can: {size_m: 0.12, also: [can, soda can]}
  jar: {size_m: 0.15}
  plate: {size_m: 0.24, thin: true}
  cooking pot: {size_m: 0.28, hollow: true, also: [saucepan]}
  frying pan: {size_m: 0.42, thin: true}
  teapot: {size_m: 0.22}
  gift box: {size_m: 0.25, also: [present, gift]}
  # Things that people lose
  keys: {size_m: 0.1, thin: true, also: [key, bunch of keys]}
  wallet: {size_m: 0.11, thin: true}
  eyeglasses: {size_m: 0.14, thin: true, also: [glasses, spectacles]}
  sunglasses: {size_m: 0.14, thin: true}
  wristwatch: {size_m: 0.1, thin: true, also: [watch]}
  phone charger: {size_m: 0.1, also: [charger]}
  cable: {size_m: 0.3, thin: true}
  headphones: {size_m: 0.2}
  tablet computer: {size_m: 0.25, thin: true, also: [tablet]}
  camera: {size_m: 0.14}
  game controller: {size_m: 0.16, also: [gamepad]}
  flashlight: {size_m: 0.16, thin: true, also: [torch]}
  lantern: {size_m: 0.3}
  candle: {size_m: 0.15}
  pill bottle: {size_m: 0.09, also: [medicine, pills]}
  pen: {size_m: 0.14, thin: true}
  paper: {size_m: 0.3, thin: true}
  stapler: {size_m: 0.15}
  screwdriver: {size_m: 0.2, thin: true}
  hammer: {size_m: 0.32, thin: true}
  power drill: {size_m: 0.27, also: [drill]}
  shoes: {size_m: 0.29, also: [shoe]}
  slippers: {size_m: 0.28, also: [slipper]}
  cap: {size_m: 0.26, also: [baseball cap], looks: [baseball cap]}
  jacket: {size_m: 0.7, also: [coat]}
  towel: {size_m: 0.6}
  pillow: {size_m: 0.5, also: [cushion]}
  blanket: {size_m: 1.5}
  toilet paper: {size_m: 0.12}
  doll: {size_m: 0.25}
  toy car: {size_m: 0.15}
