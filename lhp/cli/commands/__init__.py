"""One module for each command, whose `command` is found by the module's name."""
