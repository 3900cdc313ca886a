"""An example of a layer table. Any other that docs/formats.md allows runs in the engine as it is."""

from __future__ import annotations

from layers import CONDITIONS, TOKEN_CHANNELS, Activation, Kind, LayerNetwork, Row
from table_stages import CONTROLS, FEATURES

ROWS = (
    Row("embed", 4 * FEATURES, TOKEN_CHANNELS, activation=Activation.NONE),
    Row("phase.a", CONDITIONS, 16, kind=Kind.MATRIX_VECTOR, gain=3),
    Row("phase.b", 16, 16, kind=Kind.MATRIX_VECTOR, activation=Activation.NONE, gain=0.3),
    Row("fine", TOKEN_CHANNELS, 16, conditions="phase.b", gain=1.2),
    Row("down", 16, 32, kernel=2, stride=2, gain=1.3),
    Row("coarse", 32, 16, kernel=3, gain=1.3),
    Row("up", 16, 16, kernel=2, stride=2, kind=Kind.TRANSPOSED, skip="fine"),
    Row("mix", 16, TOKEN_CHANNELS, gain=1.3),
    Row("head", TOKEN_CHANNELS, 4 * CONTROLS, activation=Activation.NONE, gain=0.1),
)


def table_network() -> LayerNetwork:
    return LayerNetwork(ROWS)
