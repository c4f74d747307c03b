# The things in the rendered views of `sgg-ros train --model words`, each a word and a model.
# None has a class in COCO, and none is in the suite `words`.
comb: Blend Swap CC-0#comb
baby bottle: Blend Swap CC-0#mamadeira
milk carton: Blend Swap CC-0#tetrapak
bread: Blend Swap CC-0#bread
briefcase: Blend Swap CC-0#briefcase
fan: Blend Swap CC-0#riggedFan
kettle: Blend Swap CC-BY#boiler
chessboard: Blend Swap CC-BY#chessboard
hamburger: Blend Swap CC-BY#hamburger
sunglasses: Blend Swap CC-BY#sunglasses
toy train: Blend Swap CC-BY#toyTrain
table tennis bat: Blend Swap CC-BY#tableTennisBat
spray bottle: Kator Legaz#spray-bottle
tape measure: Kator Legaz#tape-measure
newspaper: Kator Legaz#newspaper
stapler: Kator Legaz#stapler
telephone: Scopia#phone
helmet: Scopia#casque
screwdriver: Scopia#tournevis
glove: Scopia#gant-textured
