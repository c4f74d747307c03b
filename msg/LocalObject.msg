# A detected thing. Its id is its index in LocalSceneGraph.objects.
string[] labels             # Likeliest first.
float64[] scores            # One for each label, from 0 to 1.
float64[4] box              # x0, y0, x1, y1 in pixels.
float32[] points            # x, y, z of points of its surface, in metres in the camera frame. Empty without depth.
Attribute[] attributes
float32[] embedding         # What it looks like. Empty unless that was asked for.

# Whether it gets a second opinion, and has had it. Its scores are then calibrated chances.
uint8 NONE=0
uint8 DUE=1
uint8 DONE=2
uint8 check
float32[] word_vector       # SigLIP's vector, once the check is done.
