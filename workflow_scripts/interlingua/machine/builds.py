"""Which build of torch a machine needs. `make` runs this file before anything is installed, so it stands alone."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
from typing import NamedTuple

INDEX = "https://download.pytorch.org/whl"
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_GLIBC = (2, 28)


class Card(NamedTuple):
    name: str
    driver: int
    capability: float  # 0 if the driver does not say


class Build(NamedTuple):
    oldest_driver: int
    oldest_capability: float
    newest_capability: float

    def runs_on(self, card: Card) -> bool:
        has_kernels = not card.capability or self.oldest_capability <= card.capability <= self.newest_capability
        return has_kernels and card.driver >= self.oldest_driver


# In order of preference. The capabilities are those of torch.cuda.PYTORCH_RELEASES_CODE_CC.
BUILDS = {"cu130": Build(580, 7.5, 99), "cu126": Build(525, 5.0, 9.0), "cu129": Build(525, 7.5, 12.1)}
PYPI_BUILD = "cu130"


class DriverError(Exception):
    """nvidia-smi is installed, and does not work."""


def cards_are_hidden() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles")


def installed_cards() -> list[Card]:
    """As the driver lists them, whether or not torch can use them."""
    for fields in ("name,driver_version,compute_cap", "name,driver_version"):  # old drivers lack the third
        command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
        try:
            result = subprocess.run(command, capture_output=True, text=True, timeout=20, check=False)
        except FileNotFoundError:
            return []
        except (OSError, subprocess.TimeoutExpired) as error:
            raise DriverError(str(error)) from None
        if "No devices were found" in result.stdout:
            return []
        if not result.returncode:
            return [_card(*line.split(", ")) for line in result.stdout.splitlines() if ", " in line]
    raise DriverError(" ".join((result.stdout + result.stderr).split()))


def _card(name: str, driver: str, capability: str = "") -> Card:
    return Card(name, int(driver.split(".")[0]), float(capability) if capability[:1].isdigit() else 0)


def build_for(cards: list[Card]) -> str | None:
    return next((name for name, build in BUILDS.items() if all(map(build.runs_on, cards))), None)


def describe(cards: list[Card]) -> str:
    return f"{', '.join(dict.fromkeys(card.name for card in cards))} with driver {cards[0].driver}"


def why_no_wheel(python: tuple[int, int], system: str, processor: str, glibc: str) -> str | None:
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        oldest, newest, found = (".".join(map(str, one)) for one in (OLDEST_PYTHON, NEWEST_PYTHON, python))
        return f"Python {oldest} to {newest} is needed, and this is {found}; name another: make PYTHON=python{oldest}"
    if (system, processor) == ("Darwin", "x86_64"):
        return "torch has no build for Intel Macs. On Apple silicon, name an arm64 Python: make PYTHON=..."
    if system == "Linux" and processor not in ("x86_64", "aarch64"):
        return f"torch has no build for Linux on {processor}"
    if glibc and tuple(map(int, glibc.split(".")[:2])) < OLDEST_GLIBC:
        return f"torch needs glibc {'.'.join(map(str, OLDEST_GLIBC))}, and this system has {glibc}; use a container"
    return None


def _build_for_this_machine() -> str:
    """Empty where the default index serves."""
    try:
        cards = [] if cards_are_hidden() else installed_cards()
    except DriverError as error:
        print(f"warning: nvidia-smi failed ({error}); installing the default torch", file=sys.stderr)
        return ""
    if not (build := build_for(cards)):
        sys.exit(
            f"error: no build of torch runs on {describe(cards)}. Install driver {BUILDS[PYPI_BUILD].oldest_driver}, "
            "or work on the CPU: export CUDA_VISIBLE_DEVICES="
        )
    return "" if build == PYPI_BUILD else build


def main(pin: str, build: str = "") -> None:
    """Prints a requirements file for a pin such as torch==2.13.0, or nothing if the default index serves."""
    library, version = platform.libc_ver()
    if why := why_no_wheel(sys.version_info[:2], platform.system(), platform.machine(), version * (library == "glibc")):
        sys.exit(f"error: {why}")
    if build not in ("", "cpu", *BUILDS):
        sys.exit(f"error: TORCH_BUILD is '{build}', which is none of cpu, {', '.join(sorted(BUILDS))}")
    build = (build or _build_for_this_machine()) if platform.system() == "Linux" else ""
    if build:
        print(f"--index-url {INDEX}/{build}\n{pin}+{build}")


if __name__ == "__main__":
    main(*sys.argv[1:])
