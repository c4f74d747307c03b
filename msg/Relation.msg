# Reads subject-predicate-object. The ids are those of the graph that holds the relation.
int64 subject_id
string predicate
int64 object_id
float64 score
