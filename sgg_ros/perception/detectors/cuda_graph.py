"""CUDA graphs, which launch a network's many small kernels as one. Launching is most of a DETR's time."""

import warnings

import torch
from torch import Tensor, nn
from torch.fx.experimental.const_fold import split_const_subgraphs

from sgg_ros.perception.detectors.convolution_fusion import fuse_convolutions


class CudaGraph:
    """A network at one input shape, recorded once and replayed at each call."""

    def __init__(self, network: nn.Module, images: Tensor) -> None:
        self._images = images.clone()
        # Exporting removes the Python. Folding removes what does not depend on the pixels: masks, position
        # codes, and the copies from the host that a CUDA graph must not contain.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            program = torch.export.export(network, (self._images,), strict=False)
            # This removes writes in place. Folding would skip them, and still fold what reads the result.
            exported = program.run_decompositions({}).module()
            for node in list(exported.graph.nodes):
                if "_assert" in str(node.target) or node.target == "_guards_fn":
                    exported.graph.erase_node(node)
            fuse_convolutions(exported.graph)
            self.module = split_const_subgraphs(exported, device_for_folded_attrs=str(images.device))
        self._output: Tensor
        self._run()
        self._graph = self._capture() if images.is_cuda else None

    def __call__(self, images: Tensor) -> Tensor:
        """Run the network. The next call overwrites the result."""
        self._images.copy_(images)
        if self._graph:
            self._graph.replay()
        else:
            self._run()
        return self._output

    def _run(self) -> None:
        (self._output,) = self.module(self._images)

    def _capture(self) -> torch.cuda.CUDAGraph:
        with torch.cuda.device(self._images.device):
            stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                # cuDNN and cuBLAS set themselves up on first use, which cannot be recorded.
                for _ in range(3):
                    self._run()
            torch.cuda.current_stream().wait_stream(stream)
            # The slow path may be using the GPU from another thread.
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                self._run()
        return graph
