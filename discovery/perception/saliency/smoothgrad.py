"""SmoothGrad (Smilkov et al., 2017): the size of the input's gradient, averaged over noise."""

from dataclasses import dataclass

import torch
from torch import Tensor

from discovery.arrays import Floats
from discovery.perception import hardware
from discovery.perception.batching import within_memory
from discovery.perception.classifiers import Classifier
from discovery.perception.saliency.method import Case, Method, network_of


@dataclass(frozen=True)
class SmoothGrad(Method):
    """`noise` is a standard deviation, as a share of the input's range."""

    samples: int = 25
    noise: float = 0.15

    def __call__(self, classifier: Classifier, cases: list[Case], seed: int) -> Floats:
        network, device = network_of(classifier), hardware.device()
        pixels = torch.stack([case.pixels for case in cases]).to(device)
        targets = torch.tensor([case.target for case in cases], device=device)
        spread = self.noise * (pixels.amax((1, 2, 3), True) - pixels.amin((1, 2, 3), True))
        # Every picture gets the same draws, so its map cannot depend on its place in a batch.
        generator = torch.Generator(device).manual_seed(seed)
        draws = torch.randn(self.samples, *pixels.shape[1:], generator=generator, device=device)

        def gradient_sizes(runs: list[int]) -> list[Tensor]:
            run = torch.tensor(runs, device=device)
            case = run // self.samples
            noisy = torch.addcmul(pixels[case], spread[case], draws[run % self.samples])
            scores = network(noisy.requires_grad_()).gather(1, targets[case, None])
            (gradients,) = torch.autograd.grad(scores.sum(), noisy)
            return [gradients.abs().sum(1)]

        runs = list(range(len(cases) * self.samples))
        with torch.enable_grad():
            sizes = torch.cat(within_memory([runs], gradient_sizes, network.batch_size))
        return torch.mean(sizes.unflatten(0, (len(cases), self.samples)), dim=1).cpu().numpy()
