"""Where networks are trained: on a GPU, if there is one."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from torch import Tensor

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")


def prepare_training(seed: int) -> None:
    torch.set_num_threads(1)  # so that the result does not depend on the number of cores
    threadpool_limits(1)
    torch.manual_seed(seed)
    torch.set_float32_matmul_precision("high" if ON_GPU else "highest")
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a kernel for each shape


def tensor(array: NDArray[Any]) -> Tensor:
    """On the device, in single precision."""
    single = array.astype(np.float32) if array.dtype == np.float64 else array
    values = torch.from_numpy(single)
    return values.pin_memory().to(DEVICE, non_blocking=True) if ON_GPU else values


def half_precision() -> torch.autocast:
    quick = ON_GPU or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=quick)
