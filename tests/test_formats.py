"""Corpora as people get them, and `init` on them."""

import bz2
import gzip
import json
import lzma

import pytest
import yaml
from xopen import xopen

from interlingua.config import Corpus
from interlingua.corpus.parallel import read_bitext
from interlingua.errors import UserError
from interlingua.workflow.corpus_names import corpora_in
from interlingua.workflow.starter import write_starter

PAIRS = [('Salt & "pepper", please.', "Salz & „Pfeffer“, bitte."), ("1 < 2", "Eins < 2")] + [
    (f"It is day {n}.", f"Es ist Tag {n}.") for n in range(60)
]
ESCAPED = [[text.replace("&", "&amp;").replace("<", "&lt;") for text in pair] for pair in PAIRS]


def table(row, header=""):
    return header + "".join(f"{row.format(n=n, en=en, de=de)}\n" for n, (en, de) in enumerate(PAIRS))


def segments(side, texts=ESCAPED):
    return "".join(f'<seg id="{n}">{pair[side]}</seg>\n' for n, pair in enumerate(texts, 1))


def quoted(separator):
    return "".join(separator.join('"' + text.replace('"', '""') + '"' for text in pair) + "\r\n" for pair in PAIRS)


TMX = (
    '<?xml version="1.0" encoding="{}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header/><body>'
    + "".join(
        f'<tu><tuv xml:lang="DE-DE"><seg><bpt i="1">&lt;b></bpt>{de}<ept i="1">x</ept></seg></tuv>\n'
        f'<tuv xml:lang="fr"><seg>x</seg></tuv><tuv lang="en-GB"><seg>{en}</seg></tuv></tu>'
        for en, de in ESCAPED
    )
    + "</body></tmx>"
)
WMT_XML = (
    f'<?xml version="1.0"?><dataset><doc id="a"><src lang="en"><p>{segments(0)}</p></src>'
    f'<ref lang="de"><p>{segments(1)}</p></ref><hyp lang="de"><p><seg id="1">x</seg></p></hyp></doc>'
    '<doc testsuite="t"><src lang="en"><p><seg id="1">x</seg></p></src></doc></dataset>'
)
ONE_FILE = {
    "scored.tsv": table("1.{n}5\t{en}\t{de}"),
    "ids.tsv": table("doc-{n}\t{en}\t0.5\t{de}\tCC BY"),
    "crawl.txt": table("https://a.example/{n}\thttps://b.example/\t{en}\t{de}"),
    "export.tsv": table("{n}\teng\t{en}\t9{n}\tdeu\t{de}"),
    "titled.tsv": table("{en}\t{de}", "My corpus, 2024\n\n"),
    "header.tsv": table("{n}\t{de}\t{en}", "id\tdeu_Latn\teng_Latn\n"),
    "comma.csv": "English,German\r\n" + quoted(","),
    "semicolon.csv": quoted(";"),
    "hf.jsonl": "".join(json.dumps({"id": "1", "translation": {"de": de, "en": en}}) + "\n" for en, de in PAIRS),
    "flat.json": "".join(json.dumps({"source": en, "target": de, "score": 1}) + "\n" for en, de in PAIRS),
    "memory.tmx": TMX.format("UTF-8"),
    "wide.tmx": TMX.format("UTF-16").encode("utf-16"),
    "wmt.xml": WMT_XML,
    "unnamed": WMT_XML,
}


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def read(*paths):
    return [pair for pair in read_bitext(Corpus(languages=("en", "de"), files=list(map(str, paths)))) if any(pair)]


@pytest.mark.parametrize("name", ONE_FILE)
def test_one_file_gives_its_sentences_alone(tmp_path, name):
    assert read(saved(tmp_path, name, ONE_FILE[name])) == PAIRS


@pytest.mark.parametrize("texts", [PAIRS, ESCAPED])
def test_sgml_gives_its_sentences_alone(tmp_path, texts):
    files = [
        saved(tmp_path, name, f'<{kind} setid="s">\n<doc sysid="ref">\n<p>\n{segments(side, texts)}</p></doc></{kind}>')
        for side, (name, kind) in enumerate((("src.en.sgm", "srcset"), ("ref.de", "refset")))
    ]
    assert read(*files) == PAIRS


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_any_compression(tmp_path, suffix):
    for name in ("scored.tsv", "memory.tmx"):
        with xopen(path := tmp_path / f"{name}.{suffix}", "wt", threads=0) as file:
            file.write(ONE_FILE[name])
        assert read(path) == PAIRS
    with pytest.raises(UserError, match=f"damaged .{suffix} file"):
        read(saved(tmp_path, path.name, path.read_bytes()[:-30]))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_no_compression_unpacks_without_end(tmp_path, suffix, module):
    with pytest.raises(UserError, match="unpacks to over"):
        read(saved(tmp_path, f"a.{suffix}", module.compress((b"a" * 999 + b"\tb\n") * 1000) * 80))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", "PK\x03\x04", r"a spreadsheet \(\.xlsx\)"),
        ("a.tar.gz", gzip.compress(b"x"), r"an archive \(\.tar\)"),
        ("a.po", 'msgid "a"', "a gettext catalogue"),
        ("a", "PAR1", "a Parquet table"),
        ("a.json", '[{"en": "a"}]', "JSON, but not JSON lines"),
        ("a.xml", "<xliff><file/></xliff>", "XML of the kind <xliff>"),
        ("a.tmx", TMX.format("UTF-8")[:-9], "damaged XML"),
        ("a.jsonl", '{"en": "a", "fr": "b"}', "nothing in en and de; it has en, fr"),
        ("a.jsonl", '{"en": "a", "de": "b"}\n[', "line 2: not a JSON object"),
        ("a.csv", "a,b\nc,d\nYes, please,Ja\n", "line 3: more cells"),
        ("a.sgm", "<srcset><seg>a</seg></srcset>", "holds one language"),
    ],
    ids=range(11),
)
def test_anything_else_is_refused_by_its_name(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(saved(tmp_path, name, content))


def test_xml_brings_in_no_other_file(tmp_path):
    declared = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{saved(tmp_path, "other", "private").as_uri()}">]>'
    unit = '<tu><tuv lang="en"><seg>a &x;</seg></tuv><tuv lang="de"><seg>b</seg></tuv></tu>'
    assert "private" not in str(read(saved(tmp_path, "a.tmx", f"{declared}<tmx><body>{unit}</body></tmx>")))


@pytest.mark.parametrize(
    ("names", "languages"),
    [
        ("GNOME.en-pt_BR.en GNOME.en-pt_BR.pt_BR", ("en", "pt_BR")),
        ("raw.en.xz raw.zh-Hans.txt", ("en", "zh-Hans")),
        ("eng_Latn.devtest zho_Hans.devtest", ("eng_Latn", "zho_Hans")),
        ("train_de.txt train_FR.txt", ("de", "fr")),
        ("news-src.en.sgm news-ref.de.sgm", ("en", "de")),
    ],
)
def test_names_tell_the_languages(tmp_path, names, languages):
    files = [saved(tmp_path, name, lzma.compress(b"a\n") if name.endswith("xz") else "a\n") for name in names.split()]
    assert [corpus.languages for corpus in corpora_in(files, None)] == [languages]


def test_init_takes_several_corpora(tmp_path):
    files = [
        saved(tmp_path, "WikiMatrix.en-nl.tsv", ONE_FILE["scored.tsv"]),
        saved(tmp_path, "a.eng", table("{en}")),
        saved(tmp_path, "a.sv", table("{de}")),
        saved(tmp_path, "hf.jsonl", ONE_FILE["hf.jsonl"]),
    ]
    write_starter(files, None, tmp_path / "mine.yaml")
    config = yaml.safe_load((tmp_path / "mine.yaml").read_text())
    assert [corpus["languages"] for corpus in config["corpora"]] == [["en", "nl"], ["en", "sv"], ["de", "en"]]
    assert (config["pivot"], config["valid"]["pairs"]) == ("en", "all")
    with pytest.raises(UserError, match=r"scored\.tsv does not tell its languages"):
        write_starter([saved(tmp_path, "scored.tsv", ONE_FILE["scored.tsv"])], None, tmp_path / "other.yaml")
