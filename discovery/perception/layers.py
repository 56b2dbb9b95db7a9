"""Stand-ins for torch's layers that compute the same thing, faster or more exactly."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad, pixel_unshuffle


class ExactLinear(nn.Linear):
    """For a last layer: bfloat16 would round scores and box edges to three digits."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Stem(nn.Conv2d):
    """For a first convolution of stride 2, whose gradient is slow to compute for three channels.

    Stacking each two by two pixels makes it a convolution of stride 1 over twelve channels.
    """

    @staticmethod
    def fits(layer: nn.Conv2d) -> bool:
        usual = (layer.stride, layer.dilation, layer.padding_mode) == ((2, 2), (1, 1), "zeros")
        odd = all(side % 2 for side in layer.kernel_size)
        return usual and odd and (layer.in_channels, layer.groups) == (3, 1)

    def forward(self, input: Tensor) -> Tensor:
        if not input.requires_grad or isinstance(self.padding, str):
            return super().forward(input)
        (down, across), (height, width) = self.padding, input.shape[2:]
        pixels = pad(input, (across, across + width % 2, down, down + height % 2))
        weight = pad(self.weight, (0, 1, 0, 1))
        stacked = pixel_unshuffle(pixels, 2).contiguous(memory_format=torch.channels_last)
        return conv2d(stacked, pixel_unshuffle(weight, 2), self.bias)
