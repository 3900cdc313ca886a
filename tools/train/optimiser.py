"""Muon for the matrices and Adam for the rest, in few enough launches to sit inside a CUDA graph."""

from __future__ import annotations

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
LARGEST_ORTHOGONAL = 1.5  # no singular value should pass 1.21, and so no element
DECAY = 0.08
MUON_GAIN = 2.5  # a matrix's step in the spectral norm, over the rate
GRADIENT_LIMIT = 3.0  # times the running norm


def orthogonalise(batch: Tensor) -> Tensor:
    """Brings each matrix's singular values near 1. Rows and columns of zeros, as padding, stay zero."""
    a, b, c = NEWTON_SCHULZ
    x = (batch / (batch.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(torch.bfloat16 if batch.is_cuda else batch.dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    # On an H100 that other processes share, a matrix comes out wrong now and then. It sits that step out.
    return torch.where(x.abs().amax((1, 2), keepdim=True) < LARGEST_ORTHOGONAL, x, 0)


class Optimiser(nn.Module):
    """Owns a network's weights as one flat tensor. Its state_dict is all that a resumed run needs."""

    weights: Tensor
    mean: Tensor
    square: Tensor
    steps: Tensor
    norm: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.shapes = {name: parameter.shape for name, parameter in network.named_parameters()}
        weights = nn.utils.parameters_to_vector(network.parameters()).detach()
        self.register_buffer("weights", weights)
        for name, like in (("mean", weights), ("square", weights), ("steps", weights[0]), ("norm", weights[0])):
            self.register_buffer(name, torch.zeros_like(like))
        self.rate = torch.zeros_like(self.steps)

        # Where each matrix element sits in one zero-padded batch of wide matrices.
        places = self.split(torch.arange(len(weights), device=weights.device))
        matrices = [place.flatten(1) for name, place in places.items() if name.endswith("weight") and place.ndim > 1]
        gains = [weights.new_full((m.numel(),), max(1, len(m) / m.shape[1]) ** 0.5) for m in matrices]
        self.gains = MUON_GAIN * torch.cat(gains)
        matrices = [matrix if len(matrix) <= matrix.shape[1] else matrix.T for matrix in matrices]
        self.batch = (len(matrices), max(len(m) for m in matrices), max(m.shape[1] for m in matrices))
        slots = torch.arange(self.batch[0] * self.batch[1] * self.batch[2], device=weights.device).view(self.batch)
        self.sources = torch.cat([matrix.flatten() for matrix in matrices])
        self.slots = torch.cat([slots[i, : len(m), : m.shape[1]].flatten() for i, m in enumerate(matrices)])

    def split(self, flat: Tensor) -> dict[str, Tensor]:
        """Named views of a tensor that is laid out like the weights."""
        parts = flat.split([shape.numel() for shape in self.shapes.values()])
        return {name: part.view(shape) for (name, shape), part in zip(self.shapes.items(), parts, strict=True)}

    @torch.no_grad()
    def step(self, gradient: Tensor) -> None:
        self.steps += 1
        gradient = gradient.float().nan_to_num(0, 0, 0).clamp(-1e6, 1e6)
        norm = gradient.norm()
        limited = torch.where(self.norm > 0, torch.minimum(norm, GRADIENT_LIMIT * self.norm), norm)
        self.norm.copy_(torch.where(self.norm > 0, self.norm.lerp(limited, 0.05), norm))
        gradient = gradient * (limited / (norm + 1e-12))
        self.mean.lerp_(gradient, 1 - MOMENTUM)
        self.square.lerp_(gradient.square(), 0.01)
        ahead = gradient.lerp(self.mean, MOMENTUM)
        update = ahead / ((self.square / (1 - 0.99**self.steps)).sqrt() + 1e-10)
        batch = ahead.new_zeros(self.batch)
        batch.view(-1).index_copy_(0, self.slots, ahead.index_select(0, self.sources))
        update.index_copy_(0, self.sources, orthogonalise(batch).view(-1).index_select(0, self.slots) * self.gains)
        self.weights -= self.rate * (update + DECAY * self.weights)
