# The particular things that the planner searches for. Perception answers with Examples.
string id
Shown[] things
