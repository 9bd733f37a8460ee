"""The kinds of network. Commands import this without loading NumPy."""

#: Which side a network generates, and whether it reads from right to left.
DIRECTIONS = ("target", "source", "target-backward", "source-backward")
EPOCHS = 6
#: However large the corpus, a network learns from no more words than this, repeats included.
MOST_WORDS = 10_000_000
