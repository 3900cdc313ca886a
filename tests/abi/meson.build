# Tests of the abi.
