"""What the figures and the pages share."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader

# Okabe and Ito's colours, which survive colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")

TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
