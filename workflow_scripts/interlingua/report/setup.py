"""What an experiment trained, and on what, in plain words."""

from collections.abc import Iterator

from interlingua.config import Variant
from interlingua.workflow.plan import Plan

_FAMILIES = {
    "specific": "An encoder and a decoder for each language",
    "universal": "One Transformer for all languages",
    "rnn": "One recurrent model for all languages",
}
_HEADS = {"individual": "a POS head for each language", "shared": "one POS head for all languages"}
_OWNERS = {"language": "own", "group": "shared in a group", "all": "shared by all"}
_SAID = {"family", "pos_head", "sharing", "groups"}


def definitions(plan: Plan) -> dict[str, str]:
    ours = {name: _definition(plan, name) for name in plan.variants}
    return ours | {
        own.title: f"An outside model, which was not trained here: {own.model}." for own in plan.config.references
    }


def _definition(plan: Plan, name: str) -> str:
    variant = plan.variants[name]
    parts = list(_features(variant))
    text = _FAMILIES[variant.model.family] + (f", with {' and '.join(parts)}." if parts else ".")
    for part, owners in variant.model.sharing:
        if owners:
            layers = ", then ".join(_OWNERS[own] for own in ([owners] if isinstance(owners, str) else owners))
            text += f" {part.capitalize()}{' layers' * (not isinstance(owners, str))}: {layers}."
    if groups := variant.model.groups:
        text += f" The groups are {'; '.join(', '.join(own) for own in groups.values())}."
    changes = plan.config.definitions[name].items()
    keys = [f"{section}.{key}: {value}" for section, own in changes for key, value in own.items() if key not in _SAID]
    return text + f" It sets {', '.join(keys)}." * bool(keys)


def _features(variant: Variant) -> Iterator[str]:
    if head := _HEADS.get(variant.model.pos_head):
        yield f"{head}, which learns each word's part of speech from the encoder"
    if variant.training.contrastive_weight:
        yield "a contrastive loss, which pulls a sentence's vector towards its translation's"
    if variant.training.self_training:
        yield "self-training on its own translations"


def facts(plan: Plan) -> dict[str, str]:
    model, base = plan.config.model, plan.config.base_model
    return {
        "Languages": f"{', '.join(plan.languages + plan.inherited)}; {len(plan.directions):,} directions have a corpus",
        "Model": f"width {model.width}, {model.encoder_layers} encoder and {model.decoder_layers} decoder layers, "
        "unless a variant sets otherwise",
        **({"Base model": base} if base else {}),
        "Text": f"the {plan.text} pipeline",
        "Seeds": ", ".join(map(str, plan.config.seeds)),
    }
