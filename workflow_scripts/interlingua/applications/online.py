"""On-line training on comparable corpora: from a model and linked documents to a new model folder."""

import time
from dataclasses import dataclass
from pathlib import Path

from interlingua.config import OnlineRecipe, Pair
from interlingua.corpus.seen import Seen
from interlingua.errors import UserError
from interlingua.files import fingerprint, write_json
from interlingua.job import Job
from interlingua.model.folder import SEEN, ModelFolder, text_files, write_model
from interlingua.training.allocation import Allocation
from interlingua.training.loop import run_loop
from interlingua.training.online_engine import Documents, Measure, OnlineEngine, online_trainer
from interlingua.training.processes import locked
from interlingua.training.state import State
from interlingua.training.stored import states_in


@dataclass(frozen=True)
class OnlineTraining:
    base: ModelFolder
    languages: Pair
    documents: Documents
    seen: Seen  # by the base model, and in the documents
    recipe: OnlineRecipe
    job: Job

    def run(self, states: Path, device: str, measure: Measure = lambda _: {}, measured_on: object = None) -> Path:
        """Returns the finished model, which lies in its state's folder."""
        request, epochs = self.job.request, self.recipe.epochs
        data = [self.base.checksums, self.languages, list(map(fingerprint, self.documents))]

        def name(code: str) -> str:
            context = None if measured_on is None else [code, measured_on]
            return fingerprint([*data, self.recipe.model_dump(exclude={"epochs"}), context])

        stored = request.choose(states_in(states), lambda one: one.folder.name == name(one.code))
        code = stored.code if stored else request.code
        state, allocation = State(stored.folder if stored else states / name(code)), Allocation()
        finished = state.folder / "finished" / str(epochs)
        if state.folder.name != name(code) and not finished.exists():
            raise UserError(
                f"{state.folder} cannot go on, as other test sets have changed the documents that it began with. "
                "Put those back, or train again with --config on_code_change=retrain"
            )
        with locked(state, True, allocation):
            state.remove_leftovers()
            described = {"code": code, "inputs": state.folder.name, "origin": request.origin, **dict(self.recipe)}
            write_json(state.description, described | {"asked": time.time(), "finished": f"finished/{epochs}"})
            if not finished.exists():
                reached = state.progress().position
                if reached and (reached["epoch"], reached["document"]) > (epochs + 1, 0):
                    state = State(state.folder / "shorter" / str(epochs))
                trainer = online_trainer(self.base, self.languages, self.recipe, self.job.compute, device)
                engine = OnlineEngine(state, trainer, self.languages, self.documents, epochs, measure)
                if not run_loop(engine, self.job.compute, allocation):
                    allocation.requeue(True)
                self._write(engine, finished)
        return finished

    def _write(self, engine: OnlineEngine, folder: Path) -> None:
        if not engine.progress.update:
            raise UserError("no sentence pair was accepted in any document, so there is nothing to train on")
        trainer, languages = engine.trainer, self.base.vocabularies
        record = {**dict(self.recipe), "training": trainer.recipe.model_dump(), "history": engine.progress.history}
        files = text_files(self.base.path, languages) | {SEEN: self.seen.to_bytes()}
        write_model(
            folder, trainer.system.shape, trainer.weights.arrays(), languages, files, trainer.directions, record
        )
