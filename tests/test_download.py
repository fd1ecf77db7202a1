"""Downloads, from a server on loopback that holds archives laid out like the real ones."""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import threading
import zipfile
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from project import Project

from interlingua.corpus import transfer
from interlingua.corpus.download import download
from interlingua.corpus.parallel import read_bitext
from interlingua.errors import UserError
from interlingua.files import BLOCK_BYTES
from interlingua.symbols import UPOS
from interlingua.text.tagger import Tagger, open_pipeline

TEXT = b"Resumption of the session\n" * 50


@pytest.fixture
def listen(tmp_path, monkeypatch):
    """Starts a server with the given handler, and returns its address."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(transfer, "FIRST_PAUSE_SECONDS", 0)

    def start(handler):
        server = stack.enter_context(HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    with ExitStack() as stack:
        yield start


@pytest.fixture
def serve(listen):
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body, promised = files.get(self.path, (b"", 0))
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(promised))
            self.end_headers()
            self.wfile.write(body)

    def publish(name, body, promised=None):
        files[f"/{name}"] = body, promised or len(body)
        return f"{address}/{name}"

    address = listen(Handler)
    return publish


@pytest.fixture
def flaky(listen):
    """Each of its `faults` meets one request: a status, or "cut" for a connection that ends after one block."""
    site = SimpleNamespace(body=os.urandom(4 * BLOCK_BYTES), faults=[], starts=[], heeds={"Range", "If-Range"})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            fault, tag = site.faults.pop(0) if site.faults else None, f'"{hashlib.md5(site.body).hexdigest()}"'
            asked = {name: self.headers[name] for name in site.heeds if name in self.headers}
            resumes = "Range" in asked and asked.get("If-Range", tag) == tag
            start = int(asked["Range"].removeprefix("bytes=").removesuffix("-")) if resumes else 0
            site.starts.append(start / BLOCK_BYTES)
            if isinstance(fault, int):
                return self.send_error(fault)
            self.send_response(206 if resumes else 200)
            self.send_header("ETag", tag)
            self.send_header("Content-Length", str(len(site.body) - start))
            self.end_headers()
            self.wfile.write(site.body[start : start + BLOCK_BYTES if fault else None])

    site.url = f"{listen(Handler)}/file"
    return site


def archive(kind, members):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as zipped:
            for name, content in members.items():
                zipped.writestr(name, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            for name, content in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["zip", "tgz"])
def test_only_the_named_member_is_written(serve, tmp_path, kind):
    body = archive(kind, {"../stray": b"x", "training/europarl-v7.de-en.en": TEXT})
    url = serve(f"corpus.{kind}", body)
    download(url, Path("data/europarl/en"), hashlib.sha256(body).hexdigest(), "training/europarl-v7.de-en.en")
    assert Path("data/europarl/en").read_bytes() == TEXT
    assert not list(tmp_path.parent.rglob("stray"))
    with pytest.raises(UserError, match="holds no file other"):
        download(url, Path("data/other"), None, "other")


def test_a_broken_download_is_never_taken_for_a_whole_one(serve):
    cases = [
        ((serve("changed", TEXT), "0" * 64, None), "SHA256"),
        ((serve("cut", TEXT, promised=2 * len(TEXT)), None, None), "cannot download"),
        ((serve("absent", b""), None, None), "404"),
        ((serve("page.zip", b"<html>Sign in</html>"), None, "member"), "damaged archive"),
    ]
    for (url, checksum, member), message in cases:
        with pytest.raises(UserError, match=message):
            download(url, Path("data/file"), checksum, member)
        assert not Path("data/file").exists()


@pytest.mark.parametrize(
    ("faults", "heeds", "starts"),
    [
        (["cut", 503, "cut", 429], {"Range", "If-Range"}, [0, 1, 1, 2, 2]),
        (["cut", "cut"], set(), [0, 0, 0]),
        (["cut", 416], {"Range"}, [0, 1, 0]),
    ],
)
def test_a_download_is_tried_again_from_where_it_broke_off(flaky, faults, heeds, starts):
    flaky.faults, flaky.heeds = faults, heeds
    download(flaky.url, Path("data/file"))
    assert (Path("data/file").read_bytes(), flaky.starts) == (flaky.body, starts)
    assert not [path for path in Path("data/.archives").iterdir() if path.suffix in (".part", ".version")]


@pytest.mark.parametrize(
    ("changes", "heeds", "starts"),
    [(False, {"Range", "If-Range"}, [1]), (True, {"Range", "If-Range"}, [0]), (True, {"Range"}, [1, 0])],
)
def test_the_next_run_goes_on_unless_the_file_has_changed(flaky, changes, heeds, starts):
    flaky.faults, flaky.heeds = ["cut", *[503] * 5], heeds
    with pytest.raises(UserError, match="503"):
        download(flaky.url, Path("data/file"))
    flaky.body, flaky.starts = flaky.body[::-1] if changes else flaky.body, []
    download(flaky.url, Path("data/file"))
    assert (Path("data/file").read_bytes(), flaky.starts) == (flaky.body, starts)


def test_a_file_that_is_not_there_is_asked_for_once(flaky):
    flaky.faults = [404]
    with pytest.raises(UserError, match="404"):
        download(flaky.url, Path("data/file"))
    assert len(flaky.starts) == 1


def test_the_first_downloads_hash_binds_the_next(serve):
    download(serve("file", TEXT), Path("data/file"))
    next(Path("data/.archives").glob("*-file")).unlink()
    with pytest.raises(UserError, match="SHA256"):
        download(serve("file", b"other"), Path("data/file"))


def test_the_download_target_fetches_only_what_is_missing(serve, tmp_path):
    url = serve("all.tgz", archive("tgz", {"training/a": TEXT, "training/b": TEXT}))
    project = Project(
        tmp_path,
        languages=["en", "de"],
        variants=["baseline"],
        evaluations=["bleu"],
        corpora=[{"languages": ["en", "de"], "files": ["data/x/a", "data/x/b"]}],
        downloads=[{"url": url, "files": {"data/x/a": "training/a", "data/x/b": "training/b"}}],
    ).with_workflow()
    Path("data/x").mkdir(parents=True)
    Path("data/x/b").write_bytes(b"mine\n")
    project.snakemake("download")
    assert (Path("data/x/a").read_bytes(), Path("data/x/b").read_bytes()) == (TEXT, b"mine\n")
    for flags in (["download", "--forceall"], ["data/x/b", "--force"], ["--delete-all-output"]):
        project.snakemake(*flags)
        assert Path("data/x/b").read_bytes() == b"mine\n"


@pytest.mark.parametrize("kind", ["zip", "tgz"])
def test_a_member_that_unpacks_to_far_too_much_is_refused(serve, kind):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("a", blank := b"\n" * 30_000_000)
    with pytest.raises(UserError, match="unpacks to over 200 times"):
        download(serve("a", buffer.getvalue() if kind == "zip" else archive(kind, {"a": blank})), Path("a"), None, "a")
    assert not Path("a").exists()


def test_a_corpus_is_fetched_by_its_mtdata_id(serve, tmp_path, monkeypatch):
    """mtdata's index is replaced by one with a single entry."""
    from mtdata.entry import Entry
    from mtdata.index import Index

    members = {"c.de": b"Ja.\nNein\tdanke.\n", "c.en": b"Yes.\nNo thanks.\n"}
    name, index = "Own-tiny-1-deu-eng", Index()
    entry = Entry(name, serve("c.zip", archive("zip", members)), in_paths=list(members), in_ext="txt")
    index.entries[entry.did] = entry
    monkeypatch.setattr(Index, "obj", index)
    project = Project(tmp_path, languages=["en", "de"], variants=["baseline"], evaluations=["bleu"])
    named = project.but(corpora=[{"languages": ["en", "de"], "mtdata": name}])
    assert named.run("download") == [f"fetch_mtdata.{name}"]
    assert list(read_bitext(named.plan.corpora[0])) == [("Yes.", "Ja."), ("No thanks.", "Nein danke.")]
    assert project.but(corpora=[{"mtdata": name}]).run("download") == []
    with pytest.raises(UserError, match="mtdata has no corpus 'Own-other-1-deu-eng'"):
        project.but(corpora=[{"mtdata": "Own-other-1-deu-eng"}]).run("download")


def test_a_stanza_package_is_fetched_once_and_then_loads_offline(serve, project):
    """The served package is a tagger trained here, in the layout of Stanza's own."""
    project.step("train_tagger.en")
    model = project.layout.tagger("en").read_bytes()
    entry = {"md5": hashlib.md5(model).hexdigest()}
    resources = {
        "en": {
            "lang_name": "English",
            "pos": {"combined_nocharlm": entry},
            "packages": {"default": {"pos": "combined_charlm"}, "default_fast": {"pos": "combined_nocharlm"}},
        }
    }
    base = serve("en/pos/combined_nocharlm.pt", model).removesuffix("/en/pos/combined_nocharlm.pt")
    serve("resources_1.json", json.dumps(resources).encode())
    addresses = {
        "STANZA_RESOURCES_URL": base,
        "STANZA_RESOURCES_VERSION": "1",
        "STANZA_MODEL_URL": base + "/{lang}/{filename}",
    }

    def fetch(package):
        settings = Project(Path.cwd(), tagger={"package": package, "treebanks": []}).write_settings("fetch_tagger.en")
        command = [sys.executable, "-m", "interlingua", "step", settings]
        return subprocess.run(command, env=os.environ | addresses, capture_output=True, text=True)

    fetched = fetch("default_fast")
    assert fetched.returncode == 0, fetched.stderr
    sentences = [["The", "cook"], [], ["a", "@-@", "b"]]
    tags = Tagger("eng_Latn", Path("data/stanza/en/default_fast"))(sentences).tolist()
    assert len(tags) == 5
    assert tags == Tagger("en", project.layout.tagger("en"))(sentences).tolist()
    by_stanza = open_pipeline("en", project.layout.tagger("en"), "cpu")(list(filter(None, sentences))).get("upos")
    assert [UPOS[tag] for tag in tags] == by_stanza
    assert len(Tagger("en", Path("data/stanza/en/default_fast"))([["Don", "￭'t", "go"]])) == 3
    assert "no POS package 'combind'" in fetch("combind").stderr
