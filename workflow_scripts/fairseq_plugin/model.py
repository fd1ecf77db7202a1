"""fairseq's multilingual Transformer, with tied language embeddings and POS heads."""

from argparse import ArgumentParser, Namespace
from typing import Any

from fairseq.models import register_model, register_model_architecture
from fairseq.models.multilingual_transformer import MultilingualTransformerModel, base_multilingual_architecture
from torch import nn

UPOS_TAGS = 17


@register_model("interlingua")
class InterlinguaModel(MultilingualTransformerModel):
    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        MultilingualTransformerModel.add_args(parser)
        parser.add_argument("--pos-head", choices=["none", "individual", "shared"])

    @classmethod
    def build_model(cls, args: Namespace, task: Any) -> MultilingualTransformerModel:
        model = super().build_model(args, task)
        encoders = {direction.split("-")[0]: pair.encoder for direction, pair in model.models.items()}
        decoders = {direction.split("-")[1]: pair.decoder for direction, pair in model.models.items()}
        for lang in encoders.keys() & decoders.keys():
            encoders[lang].embed_tokens = decoders[lang].embed_tokens
        shared = nn.Linear(args.encoder_embed_dim, UPOS_TAGS)
        for encoder in encoders.values() if args.pos_head != "none" else ():
            encoder.pos_head = shared if args.pos_head == "shared" else nn.Linear(args.encoder_embed_dim, UPOS_TAGS)
        return model


register_model_architecture("interlingua", "interlingua")(base_multilingual_architecture)
