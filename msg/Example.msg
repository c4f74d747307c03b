string label                # The thing's class or, if it has none, its name.
float32[] embeddings        # One after another.
