"""Each step's own slice of the config. A step reads nothing else, and reruns when its slice changes.

A slice is named after its step and what it varies with: `clean`, `train.baseline`, `score_bleu.baseline.news`.
"""

import json
from functools import cached_property
from typing import Any

from pydantic_core import to_jsonable_python

from interlingua.files import fingerprint
from interlingua.layout import VALID
from interlingua.report.outline import Outline
from interlingua.workflow import training_code
from interlingua.workflow.plan import Plan, dataset_files
from interlingua.workflow.preflight import check_encoders, check_training
from interlingua.workflow.steps import STEPS, code_fingerprint


class Settings:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.config = plan, plan.config

    def text(self, name: str) -> str:
        step, *qualifiers = name.split(".")
        arguments = self.arguments(name)
        if step == "score_encoder":
            check_encoders()
        if step == "train":
            check_training(self.plan, qualifiers[0])
            code = training_code.decide(self.plan.layout, self.config.engine, self.config.on_code_change).name
        else:
            code = code_fingerprint(*STEPS[step])
        if step.startswith("score_") and "variant" in arguments:
            arguments["lineage"] = self.lineage(name)
        rows = {file: self.config.rows.get(file) for file in self.raw_files(name)}
        content = {
            "step": step,
            "results": str(self.plan.layout.root),
            "code": code,
            "rows": rows,
            "arguments": arguments,
        }
        return json.dumps(content)

    def arguments(self, name: str) -> dict[str, Any]:
        return dict(to_jsonable_python(self._arguments(name.split(".")), exclude_none=False))

    def _arguments(self, name: list[str]) -> dict[str, Any]:
        plan, config = self.plan, self.config
        match name:
            case ["make_sets"]:
                corpora = plan.corpora if plan.holds_out else []
                return dict(
                    datasets=list(plan.datasets.values()), corpora=corpora, pivot=plan.pivot, reserve=config.reserve
                )
            case ["clean"]:
                datasets = {name: dataset.languages for name, dataset in plan.datasets.items()}
                return dict(
                    pairs=plan.pairs,
                    corpora=plan.training_corpora,
                    pivot=plan.pivot,
                    limits=config.cleaning,
                    datasets=datasets,
                )
            case ["tokenize" | "binarize" | "score_encoder"]:
                return {}
            case ["vocabulary"]:
                return dict(size=config.vocabulary, base_model=config.base_model)
            case ["joint_vocabulary"]:
                return dict(languages=plan.languages, size=config.joint_vocabulary)
            case ["train_tagger", lang]:
                return dict(treebank=plan.treebank(lang), steps=config.tagger.steps)
            case ["tag", lang]:
                return dict(lang=lang, model=plan.tagger(lang), shards=config.tagger.shards)
            case ["tag_references", lang]:
                return dict(
                    lang=lang,
                    model=plan.tagger(lang),
                    datasets={name: lang in plan.encoded(name) for name in plan.datasets},
                )
            case ["align_tags"]:
                return dict(shards=config.tagger.shards)
            case ["train", variant]:
                settings = plan.variants[variant].model_dump(exclude_defaults=True)
                return dict(
                    variant=variant,
                    settings=settings,
                    directions=plan.directions,
                    engine=config.engine,
                    base_model=config.base_model,
                )
            case ["translate"]:
                return dict(decoding=config.decoding)
            case ["encode", dataset]:
                return dict(dataset=dataset, languages=plan.encoded(dataset))
            case ["score_bleu", variant, dataset]:
                return dict(
                    variant=variant,
                    dataset=dataset,
                    directions=plan.translated(dataset),
                    example_line=config.example_line,
                )
            case ["score_pos" | "score_retrieval", variant, dataset]:
                return dict(variant=variant, dataset=dataset, languages=plan.encoded(dataset))
            case ["score_pos_probe", variant, dataset]:
                return dict(variant=variant, dataset=dataset, languages=plan.probed(dataset))
            case ["score_xnli", variant]:
                return dict(variant=variant, languages=plan.sources, settings=config.xnli)
            case ["score_gender", variant]:
                return dict(variant=variant, settings=config.gender)
            case ["project"]:
                dataset = plan.tests[0]
                return dict(
                    seed=config.seeds[0],
                    dataset=dataset,
                    languages=plan.encoded(dataset),
                    directions=plan.translated(dataset),
                    settings=config.umap,
                )
            case ["sts_pairs"]:
                return dict(settings=plan.sts)
            case ["score_sts", variant]:
                return dict(variant=variant, settings=plan.sts, dataset=VALID, languages=plan.encoded(VALID))
            case ["mining_sets", pair]:
                return dict(pair=pair, settings=config.mining.model_copy(update={"pairs": [pair]}))
            case ["score_mining", variant]:
                return dict(variant=variant, settings=plan.mining)
            case ["train_online"]:
                return dict(settings=config.online, documents=plan.documents, tests=plan.online_tests)
            case ["score_online", variant]:
                return dict(variant=variant, settings=config.online, tests=plan.online_tests, decoding=config.decoding)
            case ["fit_reranker"]:
                return dict(settings=plan.expansion)
            case ["score_expansion", variant]:
                return dict(variant=variant, settings=plan.expansion)
            case ["table" | "figure" as kind, item]:
                return dict(name=item, outline=self.outline.narrowed_to(kind, item))
            case ["explorer"]:
                return dict(outline=self.outline.narrowed_to_maps(), tagged=plan.uses_tags)
            case ["metrics" | "tables" | "page"]:
                return dict(outline=self.outline)
        raise KeyError(".".join(name))

    def raw_files(self, name: str) -> list[str]:
        """The user's own or downloaded files that a step reads."""
        plan, config = self.plan, self.config
        match name.split("."):
            case ["make_sets"]:
                corpora = [file for corpus in plan.corpora for file in corpus.files if plan.holds_out]
                return [*corpora, *(file for dataset in plan.datasets.values() for file in dataset_files(dataset))]
            case ["clean"]:
                return [file for corpus in plan.training_corpora for file in corpus.files]
            case ["train_tagger", lang] if treebank := plan.treebank(lang):
                return [*treebank.train, treebank.test]
            case ["score_xnli", _]:
                return [config.xnli.train_file, config.xnli.dev, config.xnli.test]
            case ["score_gender", _]:
                return [config.gender.file]
            case ["sts_pairs"]:
                return [file for track in plan.sts.tracks for file in plan.sts.files(track)]
            case ["mining_sets", pair]:
                return config.mining.files(pair)
            case ["train_online"]:
                known = config.online.known
                known_files = [known.replace("{lang}", lang) for lang in config.online.languages] if known else []
                return [*(file for files in plan.documents for file in files), *known_files]
            case ["fit_reranker"]:
                return [*plan.expansion.files("train").values(), *plan.expansion.files("test").values()]
            case ["score_expansion", _]:
                return list(plan.expansion.files("test").values())
        return []

    def lineage(self, name: str) -> str:
        """Names a scoring step's slice together with all those upstream of it."""
        step, variant, *_ = name.split(".")
        vocabulary = "joint_vocabulary" if self.plan.variants[variant].model.joint else "vocabulary"
        upstream = ["make_sets", "clean", vocabulary, f"train.{variant}", name]
        if step == "score_bleu":
            upstream.append("translate")
        if self.plan.has_head(variant) or step == "score_pos_probe":
            upstream += [
                f"{'train_tagger' if self.plan.treebank(lang) else 'tag'}.{lang}" for lang in self.plan.languages
            ]
        return fingerprint([self.arguments(slice_) for slice_ in upstream])

    def tagged_languages(self) -> list[str]:
        plan = self.plan
        return sorted({*plan.languages, *plan.sources}) if plan.uses_tags else []

    @cached_property
    def outline(self) -> Outline:
        plan, config = self.plan, self.config
        on_europarl = all("europarl-v" in file for corpus in plan.training_corpora for file in corpus.files)
        return Outline(
            experiment=config.experiment,
            description=config.description,
            thesis_data=on_europarl and plan.tests[0] == "newstest2013",
            seeds=config.seeds,
            languages=plan.sources,
            directions={test: plan.translated(test) for test in plan.tests},
            scores={
                variant: {name: self.lineage(slice_name(variant, name)) for name in plan.scores(variant)}
                for variant in plan.variants
            },
            taggers=[lang for lang in self.tagged_languages() if plan.treebank(lang)],
            encoders=plan.encoders,
            maps="umap" in config.evaluations,
        )


def slice_name(variant: str, score: str) -> str:
    evaluation, *dataset = score.split(".")
    return ".".join([f"score_{evaluation}", variant, *dataset])
