"""A Transcriber's layers in PyTorch: the tests' oracle, and the benchmark's peer."""

import torch
from torch import nn


class TorchLayers(nn.Module):
    """It starts from the weights that these `RecurrentLayers` have."""

    def __init__(self, layers):
        super().__init__()
        p = layers.parameters
        *delayed, into_loop, out_of_loop, feedback = map(torch.tensor, p.weights)
        *biases, loop_bias, output_bias = map(torch.tensor, p.biases)
        self.offset, self.convolutions = torch.tensor(layers.offset), nn.ModuleList()
        for weights, bias, delays in zip(delayed, biases, layers.delays):
            own = nn.Conv1d(*weights.shape[1:], len(delays), dilation=delays.step)
            own.weight = nn.Parameter(weights.flip(0).permute(2, 1, 0).contiguous())
            own.bias = nn.Parameter(bias)
            self.convolutions.append(own)
        self.loop = nn.RNN(*into_loop.shape[1:], dtype=feedback.dtype)
        self.output = nn.Linear(*out_of_loop.shape[1:], dtype=feedback.dtype)
        self.loop.bias_hh_l0.requires_grad_(False).zero_()  # one bias is enough
        with torch.no_grad():
            self.loop.weight_ih_l0.copy_(into_loop[0].T)
            self.loop.weight_hh_l0.copy_(feedback.T)
            self.loop.bias_ih_l0.copy_(loop_bias)
            self.output.weight.copy_(out_of_loop[0].T)
            self.output.bias.copy_(output_bias)

    def forward(self, X):
        """From (ticks, sequences, inputs), the logs of the outputs."""
        values, offset = torch.from_numpy(X).permute(1, 2, 0), self.offset[:, None]
        for own in self.convolutions:
            values = nn.functional.pad(values, ((own.kernel_size[0] - 1) * own.dilation[0], 0))
            values, offset = own(values if offset is None else values + offset).relu(), None
        values = values if offset is None else values + offset
        return self.output(self.loop(values.permute(2, 0, 1))[0]).log_softmax(2)

    def gradients(self):
        """Of the weights and then of the biases, laid out as limen's are."""
        weights = [own.weight.grad.permute(2, 1, 0).flip(0) for own in self.convolutions]
        last = self.loop.weight_ih_l0, self.output.weight, self.loop.weight_hh_l0
        biases = [*(own.bias for own in self.convolutions), self.loop.bias_ih_l0, self.output.bias]
        parts = [*weights, *(each.grad.T for each in last), *(each.grad for each in biases)]
        return torch.cat([part.reshape(-1) for part in parts]).numpy()


def ctc_loss(logs, lengths, targets):
    """The total over the sequences."""
    joined = torch.cat([torch.from_numpy(target) for target in targets])
    counts = [len(target) for target in targets]
    return nn.functional.ctc_loss(logs, joined, lengths.tolist(), counts, reduction="sum")
