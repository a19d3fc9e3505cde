"""Moving a batch's arrays to where the network is."""

import numpy as np
import torch
from torch import Tensor


def beside(tensor: Tensor, values: np.ndarray) -> Tensor:
    """`values` on the device of `tensor`. A blocking copy would wait for all that a GPU has queued."""
    dtype = torch.float32 if values.dtype.kind == "f" else None
    return torch.as_tensor(values, dtype=dtype).to(tensor.device, non_blocking=True)


def take(tensor: Tensor, rows: np.ndarray) -> Tensor:
    return tensor.index_select(0, beside(tensor, rows))
