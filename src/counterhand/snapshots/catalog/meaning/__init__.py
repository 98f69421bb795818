"""Search by meaning: a sentence model, and the vectors that it gave the products at import."""
