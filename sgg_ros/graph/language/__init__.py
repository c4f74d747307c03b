"""Reading and writing English about graphs: descriptions, questions and sentences."""
