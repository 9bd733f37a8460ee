"""The report: one self-contained page about some outputs, and the run that made them."""
