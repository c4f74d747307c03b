"""The open vocabulary's two models, each beside the same model in stock transformers."""

from collections.abc import Callable, Iterator, Sequence

from sgg_ros.arrays import Pixels
from sgg_ros.evaluation.bench.measure import Row, Timing, times_of
from sgg_ros.evaluation.bench.setup import BenchSetup
from sgg_ros.perception import Perception
from sgg_ros.perception.detectors import chosen_device
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.sensing.frame import Frame

_FRAMES = 9  # the first one warms both sides up
_CROP_PX = 96  # the side of a usual crop


def words(setup: BenchSetup) -> Iterator[Row]:
    import torch
    from transformers import AutoImageProcessor, OwlViTForObjectDetection, SiglipModel

    from sgg_ros.perception.detectors.networks import from_folder, pretrained
    from sgg_ros.perception.open_vocabulary.image_text import ImageTextModel

    settings, device = setup.always_detecting, chosen_device(setup.settings)
    frames = setup.sample(_FRAMES)

    def compared(
        name: str, kind: str, stock: Callable[..., object], colors: Sequence[Pixels]
    ) -> list[Timing]:
        """The peer runs only its image tower too, as if it had kept the vectors of its words."""
        ours, processor = (
            ImageTextModel(name, kind, settings),
            from_folder(AutoImageProcessor, ModelCard.of(name)),
        )

        @torch.inference_mode()
        def peer(color: Pixels) -> None:
            stock(**processor(images=color, return_tensors="pt").to(device))
            if device != "cpu":
                torch.cuda.synchronize()

        sides = (lambda color: ours.of_images([color])), peer
        turns = [[times_of(side, [color])[0] for side in sides] for color in colors][1:]
        return [Timing.of(side) for side in zip(*turns, strict=True)]

    colors = [frame.color for frame in frames]
    owl = pretrained(OwlViTForObjectDetection, ModelCard.of(settings.word_detector)).to(device)
    ours, peer = compared(settings.word_detector, "owlvit", owl.image_embedder, colors)
    yield Row("OWL-ViT, a frame", ours, peer)
    siglip = pretrained(SiglipModel, ModelCard.of(settings.word_verifier)).to(device)
    crops = [color[:_CROP_PX, :_CROP_PX].copy() for color in colors]
    ours, peer = compared(settings.word_verifier, "siglip", siglip.vision_model, crops)
    yield Row("SigLIP, a crop", ours, peer)
    perception = Perception(setup.settings.model_copy(update={"skip_still": False}))

    def as_a_new_view(frame: Frame) -> None:
        perception.forget()
        perception.perceive(frame)

    yield Row("a survey, all things new", Timing.of(times_of(as_a_new_view, frames)[1:]))
