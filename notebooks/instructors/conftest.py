"""nbval skips the assignments, which have no saved outputs. tests/instructors/ grades them."""

collect_ignore = ["assignments"]
