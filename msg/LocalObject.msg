# A detected thing. Its id is its index in LocalSceneGraph.objects.
string[] labels             # Likeliest first.
float64[] scores            # One for each label, from 0 to 1.
float64[4] box              # x0, y0, x1, y1 in pixels.
float32[] points            # x, y, z of points of its surface, in metres in the camera frame. Empty without depth.
Attribute[] attributes
float32[] embedding         # What it looks like. Empty unless that was asked for.
