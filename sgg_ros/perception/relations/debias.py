"""Two cures for the long tail, in which any model says "on" where "sit on" would say more.

Logit adjustment (Menon et al., ICLR 2021) divides by the prior. The total direct effect (Tang et al., CVPR
2020) takes away what the model would have said from the labels alone; unlike in the paper, the boxes are
wiped as well as the features. Neither changes whether a pair is related.
"""

from dataclasses import replace

import numpy as np

from sgg_ros.perception.relations.model import Prediction, Regions, RelationModel
from sgg_ros.perception.settings import PerceptionSettings


def debiased(model: RelationModel, regions: Regions, settings: PerceptionSettings) -> Prediction:
    prediction = model.predict(regions)
    if settings.debias == "none":
        return prediction
    if settings.debias == "logit":
        bias = np.log(model.prior)
    else:
        bias = model.counterfactual(replace(regions, labels=prediction.labels))
    return replace(prediction, logits=prediction.logits - settings.debias_strength * bias)
