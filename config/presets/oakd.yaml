# For camera:=oakd. Colour and depth come from separate sensors, up to half a frame apart at 10 Hz.
/**/sgg_node:
  ros__parameters:
    pairing_tolerance_s: 0.05

# With relay:=true, the relay does the pairing.
/**/camera_node:
  ros__parameters:
    pairing_tolerance_s: 0.05
