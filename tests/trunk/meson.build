# Tests of the trunk.
