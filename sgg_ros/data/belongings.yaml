# What the suites `lookalikes` and `classless` search for. Each entry has the keys of a thing in a world file.

# Things of one class that differ in make or in colour. A trial takes four of one class.
lookalikes:
  cup:
    - {model: Kator Legaz#coffee-mug, size_m: [0.08, 0.12, 0.11]}
    - {model: Kator Legaz#coffee-mug, size_m: [0.08, 0.12, 0.11], color: "#e04040"}
    - {model: Kator Legaz#coffee-mug, size_m: [0.08, 0.12, 0.11], color: "#4070d0"}
    - {model: Blend Swap CC-BY#coffee_cup, size_m: [0.09, 0.09, 0.14]}
    - {model: Blend Swap CC-0#plasticCup, size_m: [0.08, 0.08, 0.11]}
    - {model: Scopia#cup, size_m: [0.14, 0.14, 0.07]}
  bottle:
    - {model: Scopia#wine_bottle, size_m: [0.08, 0.08, 0.3]}
    - {model: Kator Legaz#red-wine-bottle-01, size_m: [0.08, 0.08, 0.3]}
    - {model: Blend Swap CC-BY#beer_bottle, size_m: [0.06, 0.06, 0.23]}
    - {model: Scopia#medicoscopia_bottle2, size_m: [0.08, 0.08, 0.2]}
    - {model: Blend Swap CC-0#yogurtBottle, size_m: [0.07, 0.07, 0.21]}
  bowl:
    - {model: Scopia#bowl, size_m: [0.24, 0.24, 0.1], color: "#7fa8e0"}
    - {model: Scopia#bowl, size_m: [0.2, 0.2, 0.09], color: "#70c080"}
    - {model: Scopia#bowl, size_m: [0.18, 0.18, 0.09]}
    - {model: Scopia#bowl, size_m: [0.22, 0.22, 0.08], color: "#d08050"}
    - {model: Kator Legaz#bowl, size_m: [0.26, 0.21, 0.1]}
  vase:
    - {model: Scopia#vase1, size_m: [0.22, 0.22, 0.3]}
    - {model: Scopia#vase2, size_m: [0.24, 0.24, 0.27]}
    - {model: Scopia#vase3, size_m: [0.19, 0.19, 0.4]}
    - {model: Scopia#jar, size_m: [0.2, 0.2, 0.33]}
    - {model: Scopia#old_jar, size_m: [0.24, 0.2, 0.25]}
  potted plant:
    - {model: Blend Swap CC-BY#mediumIndoorPlant, size_m: [0.32, 0.32, 0.36]}
    - {model: Blend Swap CC-BY#decorativePlant, size_m: [0.26, 0.26, 0.5]}
    - {model: Blend Swap CC-0#littlePlant, size_m: [0.27, 0.27, 0.23]}
    - {model: Blend Swap CC-0#cactus, size_m: [0.16, 0.14, 0.25]}
    - {model: Blend Swap CC-BY#luckyBamboo, size_m: [0.15, 0.14, 0.34]}
  teddy bear:
    - {model: Blend Swap CC-0#teddyBear, size_m: [0.33, 0.22, 0.32]}
    - {model: Blend Swap CC-0#teddyBear, size_m: [0.28, 0.19, 0.27], color: "#e090b0"}
    - {model: Blend Swap CC-0#teddyBear, size_m: [0.3, 0.2, 0.3], color: "#705038"}
    - {model: Blend Swap CC-0#teddyBear, size_m: [0.25, 0.17, 0.25], color: "#80b0ff"}

# Things for which COCO has no class, at their real sizes.
classless:
  keys: {model: Scopia#keys, size_m: [0.11, 0.11, 0.02]}
  headphones: {model: Blend Swap CC-0#headphones, size_m: [0.18, 0.2, 0.08]}
  camera: {model: Scopia#reflex_camera, size_m: [0.12, 0.14, 0.09]}
  game controller: {model: Scopia#ps4-joystick, size_m: [0.16, 0.1, 0.06]}
  cap: {model: Scopia#casquette, size_m: [0.19, 0.27, 0.13]}
  slippers: {model: Blend Swap CC-0#slippers, size_m: [0.23, 0.28, 0.06]}
  sneakers: {model: Scopia#sneakers, size_m: [0.24, 0.3, 0.1]}
  drill: {model: Scopia#perceuse-electrique, size_m: [0.06, 0.27, 0.25]}
  hammer: {model: Scopia#marteau, size_m: [0.34, 0.12, 0.03]}
  flashlight: {model: Kator Legaz#flashlight, size_m: [0.04, 0.15, 0.04]}
  radio: {model: Blend Swap CC-BY#radio, size_m: [0.3, 0.08, 0.26]}
  teapot: {model: Scopia#teapot, size_m: [0.21, 0.14, 0.21]}
  present: {model: Blend Swap CC-BY#gift, size_m: [0.23, 0.18, 0.25]}
  doll: {model: Scopia#doll, size_m: [0.14, 0.12, 0.16]}
  lantern: {model: Blend Swap CC-BY#campingLamp, size_m: [0.15, 0.15, 0.36]}
