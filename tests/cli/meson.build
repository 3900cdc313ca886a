# Tests of the cli.
