"""The slides' applications, on the user's own files."""

from pathlib import Path
from typing import Annotated

import typer

from interlingua import load
from interlingua.cli.streams import Device, Folder, Language, Languages, Threads, blocks, print_lines
from interlingua.errors import UserError
from interlingua.files import read_lines, squeeze

app = typer.Typer()

Collection = Annotated[Path, typer.Argument(help="UTF-8, a sentence a line.", show_default=False)]


@app.command()
def similarity(
    model: Folder,
    langs: Languages,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Two sentences and a tab. Default: stdin.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Print the cosine of each line's two sentences; a blank line if one is missing."""
    from interlingua.corpus.sts import read_pairs

    loaded = load(model, threads=threads)
    for pairs in blocks(lambda path: read_pairs(path, langs), file):
        cosines = loaded.similarity([first for first, _ in pairs], [second for _, second in pairs], langs)
        print_lines(f"{cosine:.4f}" if all(pair) else "" for pair, cosine in zip(pairs, cosines, strict=True))


@app.command()
def mine(
    model: Folder,
    langs: Languages,
    first: Collection,
    second: Collection,
    threshold: Annotated[float | None, typer.Option(help="The least score; 0 prints every candidate.")] = None,
    rescore: Annotated[bool, typer.Option(help="Let the decoders correct the ratio margin.")] = True,
    bucc: Annotated[bool, typer.Option("--bucc", help="Lines are `id TAB sentence`; print ids for numbers.")] = False,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Find translations in two files. Prints the score, both line numbers and both sentences."""
    from interlingua.corpus.bucc import read_collection

    loaded = load(model, device=device, threads=threads)
    left, right = (list(read_collection(file, bucc).items()) for file in (first, second))
    matches = loaded.mine(
        [text for _, text in left], [text for _, text in right], langs, threshold=threshold, rescore=rescore
    )
    rows = ((f"{score:.4f}", left[i][0], right[j][0], left[i][1], right[j][1]) for score, i, j in matches)
    print_lines("\t".join(map(squeeze, row)) for row in rows)


@app.command()
def online(
    model: Folder,
    langs: Languages,
    pattern: Annotated[str, typer.Argument(help="Linked documents, such as 'news/*.{lang}', in quotes.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model folder.")],
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    learning_rate: float = 3e-5,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Train a copy of the model on the pairs that it finds in linked documents. It resumes after a kill."""
    from interlingua.corpus.documents import linked_files
    from interlingua.job import log_to_stderr

    log_to_stderr()
    files = linked_files(pattern, [lang.lower() if lang.isupper() else lang for lang in langs])
    documents = ((read_lines(Path(first)), read_lines(Path(second))) for first, second in files)
    loaded = load(model, device=device, threads=threads)
    loaded.train_online(documents, langs, output, epochs=epochs, learning_rate=learning_rate)


@app.command()
def expand(
    model: Folder,
    lang: Language,
    query: Annotated[
        list[str] | None, typer.Argument(help="Plain or as Solr parsed it. Default: lines of stdin.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Translations of a term in each language.")] = 1,
    reranker: Annotated[Path | None, typer.Option(help="From `snakemake expansion`. Without it, CSLS ranks.")] = None,
    lexicon: Annotated[list[str] | None, typer.Option(metavar="LANG=FILE", help="Looked up first; repeatable.")] = None,
    solr: Annotated[bool, typer.Option("--solr", help="Print an OR query.")] = False,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="Draw one word's neighbours: .png, .pdf, .svg.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Translate a query's terms into the model's other languages: en::head es::cabeza ..."""
    from interlingua.applications.solr import or_query

    lexicons = dict(entry.partition("=")[::2] for entry in lexicon or [])
    if not all(lexicons.values()) or len(lexicons) != len(lexicon or []):
        raise UserError("--lexicon: give one file for each target language, as in en=de-en.txt")
    loaded = load(model, threads=threads)
    if map_file:
        from interlingua.applications.neighbour_map import save_neighbours

        save_neighbours(loaded.neighbours(" ".join(query or []), lang, reranker=reranker), map_file)
    for line in [" ".join(query)] if query else read_lines(None):
        found = loaded.expand(line, lang, top=top, reranker=reranker, lexicons=lexicons)
        print_lines([or_query(text for _, text in found) if solr else " ".join(map(str, found))])
