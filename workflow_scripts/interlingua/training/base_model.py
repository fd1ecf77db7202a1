"""Training from a model folder: adding languages to it, or fine-tuning it. The folder itself is only read."""

from collections.abc import Collection, Sequence

from interlingua.config import Architecture, Direction, Variant, find_language, languages_of
from interlingua.errors import UserError
from interlingua.model.folder import ModelFolder
from interlingua.model.sharing import level_of
from interlingua.text import TextPipeline


def grown(base: ModelFolder, asked: Architecture, languages: Collection[str]) -> Architecture:
    """The base model's shape, with the new languages in their groups."""
    shape, new = base.shape, sorted(set(languages) - set(base.vocabularies))
    groups = {name: [lang for lang in own if lang in base.vocabularies] for name, own in shape.groups.items()}
    for name, members in asked.groups.items():
        if joining := [lang for lang in members if lang in new]:
            groups[name] = [*groups.get(name, []), *joining]
    added = () if level_of(shape, "vocabulary") == "language" else (*shape.added, *new)
    return shape.model_copy(
        update={"dropout": asked.dropout, "adapters": asked.adapters, "groups": groups, "added": added}
    )


def check_base(
    base: ModelFolder,
    name: str,
    variant: Variant,
    directions: Sequence[Direction],
    inherited: Collection[str],
    text: TextPipeline,
) -> None:
    """`inherited` are the languages that only the base model trains."""
    if base.text != text:
        raise UserError(f"text: base_model was trained with `text: {base.text}`; set that, or `text: auto`")
    for lang in languages_of(directions):
        if find_language(lang, base.vocabularies, True) not in (lang, None):
            raise UserError(f"languages: spell '{lang}' as base_model does, which has {', '.join(base.vocabularies)}")
    free = {"dropout", "groups", "added", "equal_weights"} | ({"adapters"} if not base.shape.adapters else set())
    free |= {"width", "heads", "feed_forward"} if variant.model.equal_weights else set()
    for key, value in base.shape:
        if key not in free and (own := getattr(variant.model, key)) != value:
            raise UserError(f"base_model: its model.{key} is {value}, but {name} has {own}")
    if missing := set(inherited) - set(base.vocabularies):
        raise UserError(f"languages: {', '.join(sorted(missing))} is neither in base_model nor in directions")
    if variant.training.fine_tune:
        return
    for direction in directions:
        if set(direction.languages) <= set(base.vocabularies):
            raise UserError(
                f"directions: base_model has both ends of {direction}; list only those with a new language, "
                "or set training.fine_tune"
            )
    if variant.training.freeze != "none":
        raise UserError("training.freeze: base_model already says what is frozen")
