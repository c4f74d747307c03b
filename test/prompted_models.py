"""OWLv2 and Grounding DINO, tiny and with random weights, saved as the real ones are."""

import string

import torch
import transformers

_SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def saved_owl(folder):
    letters = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
    vocabulary = {
        word: number for number, word in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])
    }
    tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=[], pad_token="!", model_max_length=32)
    config = transformers.Owlv2Config(
        text_config={**_SMALL, "vocab_size": len(vocabulary), "max_position_embeddings": 32},
        vision_config={**_SMALL, "image_size": 64, "patch_size": 16},
        projection_dim=16,
    )
    images = transformers.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    return _saved(
        transformers.Owlv2ForObjectDetection, config, transformers.Owlv2Processor(images, tokenizer), folder
    )


def saved_grounding_dino(folder):
    words = [f"[unused{number}]" for number in range(1040)]
    # The model knows these by their numbers in BERT's vocabulary.
    words[0], words[100:104], words[1012] = "[PAD]", ["[UNK]", "[CLS]", "[SEP]", "[MASK]"], "."
    vocabulary = {word: number for number, word in enumerate([*words, "red", "stapler", "keys", "person"])}
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_indices=[2, 3, 4]
        ),
        text_config={"model_type": "bert", **_SMALL, "vocab_size": len(vocabulary)},
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=8,
    )
    images = transformers.GroundingDinoImageProcessor(size={"shortest_edge": 96, "longest_edge": 128})
    processor = transformers.GroundingDinoProcessor(images, transformers.BertTokenizer(vocab=vocabulary))
    return _saved(transformers.GroundingDinoForObjectDetection, config, processor, folder)


def _saved(kind, config, processor, folder):
    torch.manual_seed(0)
    model = kind(config).eval()
    for name, weights in model.named_parameters():
        if "head" in name or "decoder.layer_norm" in name:  # or every score would be 0 or 1
            weights.data.normal_(0, 0.1)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor
