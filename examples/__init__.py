"""Example projects. `retail` ships with lhp, as the project of `lhp init --sample`."""
