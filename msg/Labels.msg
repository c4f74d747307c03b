# What the detector can name.
string[] labels
bool takes_prompts          # It adds the labels on sgg/target to these.
string error                # Why it could not add them.
bool takes_photos           # It answers sgg/like.
